import type { Connect } from '@/lib/watch/backend';
import { OpenWebUiConnection } from './connection';

export const connect: Connect = (host) => new OpenWebUiConnection(host);
