const v200 = {
  listsCalls: false,
  settlesCancelledCalls: false,
  namesPages: false,
  namesUnloadedFlow: false,
  redactsErrors: false,
  setsUpSideBySide: false,
  flowStopTimeoutMs: 5_000,
  costLimit: 20_000,
};
const v210 = {
  ...v200,
  listsCalls: true,
  namesPages: true,
  stopLabel: 'Cancel',
  reported: '2.1.0',
};
const ea665308 = {
  ...v210,
  settlesCancelledCalls: true,
  namesUnloadedFlow: true,
  flowStopTimeoutMs: 60_000,
  reported: '2.1.0-ea66530',
};
const v220 = {
  ...ea665308,
  redactsErrors: true,
  setsUpSideBySide: true,
  stopLabel: 'Stop',
  reported: '2.2.0-ce',
};
// It is known to limit a request's cost, but not to what. This is low enough to be met.
const v230 = { ...v220, costLimit: 100, reported: '2.3.0-ce' };

/** How the supported releases differ, as far as a client can tell. */
export const VERSIONS = {
  'v2.0.0': v200,
  'v2.1.0': v210,
  ea665308,
  'v2.2.0': v220,
  'v2.3.0': v230,
};

/** The newest whose source was read. */
export const NEWEST = 'v2.2.0';
