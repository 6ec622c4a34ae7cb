import type { BackendApi } from '../types';
import { PiWebConnection } from './connection';

export default {
  name: 'pi-web',
  connect: (host) => new PiWebConnection(host),
} satisfies BackendApi;
