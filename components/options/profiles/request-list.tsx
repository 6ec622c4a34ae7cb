import { clip } from '@/lib/model/message';
import { t } from '@/lib/platform/i18n';
import type { Header, Profile, Request } from '@/lib/profiles/schema';

/** Never shortened, so that nothing can hide at the end of a long request. */
export function RequestLine(props: { method: string; path: string; json?: unknown }) {
  const line = [props.path, JSON.stringify(props.json) ?? ''].join(' ');
  return (
    <code>
      <strong>{props.method}</strong> {clip(line, line.length)}
    </code>
  );
}

const Requests = ({ title, requests }: { title: string; requests: Request[] }) => (
  <>
    <dt>{title}</dt>
    <dd>
      <ol>
        {requests.map(({ method, path, body }, index) => (
          <li key={index}>
            <RequestLine method={method} path={path} json={body} />
          </li>
        ))}
      </ol>
    </dd>
  </>
);

const Headers = ({ headers }: { headers: Record<string, Header> }) => (
  <>
    <dt>{t('profiles_requests_headers')}</dt>
    <dd>
      <ol>
        {Object.entries(headers).map(([name, { from, key, pick = '', prefix = '' }]) => {
          const line = `${prefix}‹${from} ${JSON.stringify(key)}${pick && ` ${pick}`}›`;
          return (
            <li key={name}>
              <code>
                <strong>{name}:</strong> {clip(line, line.length)}
              </code>
            </li>
          );
        })}
      </ol>
    </dd>
  </>
);

/** Everything that a profile can send. */
export function RequestList({ profile }: { profile: Profile }) {
  const { origin, headers, list, status, stop } = profile;
  const watching = [...(list ? [list] : []), ...status];
  return (
    <div class="stack requests">
      <h3>{t('profiles_requests', origin)}</h3>
      <dl>
        <Requests title={t('profiles_requests_status')} requests={watching} />
        <Requests title={t('profiles_requests_stop')} requests={stop} />
        {headers && <Headers headers={headers} />}
      </dl>
      {headers && <p class="faint">{t('profiles_note_headers')}</p>}
      {watching.some(({ method }) => method !== 'GET') && (
        <p class="notice">{t('profiles_warn_post')}</p>
      )}
      {stop.some(({ method }) => method === 'DELETE') && (
        <p class="notice">{t('profiles_warn_delete')}</p>
      )}
    </div>
  );
}
