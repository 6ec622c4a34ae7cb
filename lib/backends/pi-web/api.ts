import type { BackendApi } from '../types';
import { PiWebConnection } from './connection';

export default {
  name: 'pi-web',
  connect(host) {
    // A proxy's. pi-web's own page signs in with a form and a cookie.
    host.server.expectBasicLogin({ exceptRealm: 'Pi Web' });
    return new PiWebConnection(host);
  },
} satisfies BackendApi;
