import { t } from '@/lib/platform/i18n';

// The page may hold other servers' keys too, and show their conversations.

interface Server {
  id?: string;
  host?: string;
  apiKey?: string;
}

const servers = (): Server[] => JSON.parse(localStorage.getItem('openhands-backends') ?? '[]');
const isOwn = ({ host }: Server) => host?.replace(/\/$/, '') === location.origin;

export function credentials() {
  const key = servers().find((server) => isOwn(server) && server.apiKey)?.apiKey;
  return key ? { 'x-session-api-key': key } : undefined;
}

function serverInUse() {
  const key = 'openhands-active-backend';
  const chosen = JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? 'null');
  return servers().find(({ id }) => id === chosen?.backendId);
}

export function OtherServerNotice() {
  const server = serverInUse();
  return server && !isOwn(server) ? <p>{t('openhands_other_server')}</p> : null;
}
