import * as v from 'valibot';
import type { Server } from '../../transport/server';
import type { FilledRequest } from './status';

/** A profile says what to expect of an answer, so any JSON passes here. */
export const send = (server: Server, { path, ...options }: FilledRequest, signal?: AbortSignal) =>
  server.request(path, v.unknown(), { ...options, signal });
