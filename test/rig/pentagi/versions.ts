/** How the supported releases differ, as far as a client can tell. */
export const VERSIONS = {
  'v2.0.0': {
    listsCalls: false,
    settlesCancelledCalls: false,
    labelsStop: false,
    namesPages: false,
    namesUnloadedFlow: false,
    flowStopTimeoutMs: 5_000,
  },
  'v2.1.0': {
    listsCalls: true,
    settlesCancelledCalls: false,
    labelsStop: true,
    namesPages: true,
    namesUnloadedFlow: false,
    flowStopTimeoutMs: 5_000,
  },
  ea665308: {
    listsCalls: true,
    settlesCancelledCalls: true,
    labelsStop: true,
    namesPages: true,
    namesUnloadedFlow: true,
    flowStopTimeoutMs: 60_000,
  },
};

export const NEWEST = 'ea665308';
