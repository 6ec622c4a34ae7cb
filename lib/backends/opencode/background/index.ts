import type { Connect } from '@/lib/watch/backend';
import { OpenCodeConnection } from './watch/connection';

export const connect: Connect = (host) => new OpenCodeConnection(host);

export const requestPaths = [
  'abort',
  'prompt_async',
  'message',
  'command',
  'shell',
  'summarize',
].map((route) => `/session/*/${route}*`);
