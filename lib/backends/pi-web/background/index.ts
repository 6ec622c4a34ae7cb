import type { Connect } from '@/lib/watch/backend';
import { PiWebConnection } from './connection';

export const connect: Connect = (host) => new PiWebConnection(host);

export const requestPaths = ['/api/agent/*'];
