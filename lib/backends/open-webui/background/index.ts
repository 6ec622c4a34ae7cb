import type { Connect } from '@/lib/background/backend';
import { OpenWebUiConnection } from './connection';

export const connect: Connect = (host) => new OpenWebUiConnection(host);
