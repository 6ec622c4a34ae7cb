import type { Connect } from '@/lib/watch/backend';
import { PentagiConnection } from './connection';

export const connect: Connect = (host) => new PentagiConnection(host);

export const requestPaths = ['/api/v1/graphql'];
