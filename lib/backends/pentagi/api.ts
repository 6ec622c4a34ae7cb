import type { BackendApi } from '../types';
import { PentagiConnection } from './connection';

export default {
  name: 'PentAGI',
  connect({ server }) {
    // A proxy's. PentAGI itself answers 403 to one who is signed out.
    server.expectBasicLogin();
    return new PentagiConnection(server);
  },
} satisfies BackendApi;
