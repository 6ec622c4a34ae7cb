import type { Connect } from '@/lib/watch/backend';
import { OpenCodeConnection } from './watch/connection';

export const connect: Connect = (host) => new OpenCodeConnection(host);
