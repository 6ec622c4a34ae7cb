import type { Connect } from '@/lib/watch/backend';
import { OpenCode2Connection } from './watch/connection';

export const connect: Connect = (host) => new OpenCode2Connection(host);

export const requestPaths = ['/api/session/*'];
