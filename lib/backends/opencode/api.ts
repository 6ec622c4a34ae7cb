import type { BackendApi } from '../types';
import { OpenCodeConnection } from './watch/connection';

export default {
  name: 'OpenCode',
  connect(host) {
    host.server.expectBasicLogin();
    return new OpenCodeConnection(host);
  },
} satisfies BackendApi;
