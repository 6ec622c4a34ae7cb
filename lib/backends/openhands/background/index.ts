import type { Connect } from '@/lib/background/backend';
import { OpenHandsConnection } from './connection';

export const connect: Connect = (host) => new OpenHandsConnection(host);
