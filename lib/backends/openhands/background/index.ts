import type { Connect } from '@/lib/watch/backend';
import { OpenHandsConnection } from './connection';

export const connect: Connect = (host) => new OpenHandsConnection(host);

export const requestPaths = ['/api/conversations/*/interrupt'];
