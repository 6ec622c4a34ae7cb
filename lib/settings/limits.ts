import type { Circumstances } from '../session/diagnose';
import { second } from '../time';
import type { Settings } from './settings';

/** The most that any time in the settings may be. */
export const longestS = 24 * 60 * 60;

/** The most specific wins: the tool's, the site's, then the longer of the backend's and overall. */
export const limitsOn =
  ({ thresholds, tools, sites }: Settings, origin: string): Circumstances['limitsFor'] =>
  (tool, patience) => {
    const limit = (name: 'slowS' | 'stuckS', backendMs = 0) => {
      const chosen = (tool ? tools[tool]?.[name] : undefined) ?? sites[origin]?.[name];
      return chosen === undefined
        ? Math.max(thresholds[name] * second, backendMs)
        : chosen * second;
    };
    return {
      slowMs: limit('slowS', patience?.slowMs),
      stuckMs: limit('stuckS', patience?.stuckMs),
    };
  };
