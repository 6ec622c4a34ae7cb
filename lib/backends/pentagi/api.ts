import type { BackendApi } from '../types';
import { PentagiConnection } from './connection';

export default {
  name: 'PentAGI',
  connect: ({ server }) => new PentagiConnection(server),
} satisfies BackendApi;
