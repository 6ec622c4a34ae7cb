import type { Connect } from '@/lib/watch/backend';
import { OpenWebUiConnection } from './connection';

export const connect: Connect = (host) => new OpenWebUiConnection(host);

export const requestPaths = [
  '/api/tasks/chat/*/stop',
  '/api/chat/completions',
  '/api/v1/chats/*/resolve',
];
