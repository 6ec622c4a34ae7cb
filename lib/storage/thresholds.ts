import type { DiagnoseOptions } from '@/lib/model/diagnose';
import { second } from '@/lib/model/time';
import type { Settings } from './settings';

export const defaultThresholds = { slowS: 120, stuckS: 300 };

/** The most that any time in the settings may be. */
export const longestS = 24 * 60 * 60;

/** The most specific wins: the tool's, the site's, then the longer of the backend's and overall. */
export const thresholdsOn =
  ({ thresholds, tools, sites }: Settings, origin: string): DiagnoseOptions['thresholdsFor'] =>
  (tool, overrides) => {
    const limit = (name: 'slowS' | 'stuckS', backendMs = 0) => {
      const chosen = (tool ? tools[tool]?.[name] : undefined) ?? sites[origin]?.[name];
      return chosen === undefined
        ? Math.max(thresholds[name] * second, backendMs)
        : chosen * second;
    };
    return {
      slowMs: limit('slowS', overrides?.slowMs),
      stuckMs: limit('stuckS', overrides?.stuckMs),
      isPerTool: tool !== undefined && tools[tool]?.stuckS !== undefined,
    };
  };
