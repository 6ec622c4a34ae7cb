import type { Connect } from '@/lib/background/backend';
import { PiWebConnection } from './connection';

export const connect: Connect = (host) => new PiWebConnection(host);
