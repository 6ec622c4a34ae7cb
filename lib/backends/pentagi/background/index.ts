import type { Connect } from '@/lib/background/backend';
import { PentagiConnection } from './connection';

export const connect: Connect = (host) => new PentagiConnection(host);
