import { storage } from 'wxt/utils/storage';
import { switchOf } from '@/lib/backends/meta';
import { type Budget, budgetNames } from '@/lib/model/budget';
import { isLoopback } from '@/lib/model/origins';
import type { PushFormat } from '@/lib/model/push';
import { updateItem } from '@/lib/platform/lock';
import { defaultThresholds } from './thresholds';

/** In seconds of quiet. One that is absent is inherited. */
export interface Thresholds {
  slowS?: number;
  stuckS?: number;
}

export interface Site extends Thresholds {
  /** Set by the user for an origin that is not loopback. */
  enabled?: boolean;
  paused?: boolean;
  /** Stop a session once it has been stuck for this long. Absent is off. */
  autoStopS?: number;
  /** What `autoStopS` was when auto-stop was switched off, unless that was the default. */
  lastAutoStopS?: number;
  /** Auto-stop then gets the session going again. */
  carryOn?: boolean;
  /** A figure that is absent is inherited. */
  budget?: Budget;
  /** Backends that are switched off here. */
  without?: string[];
}

/** Both addresses are secrets: whoever has one can read the pushes, or send false ones. */
export interface PushSettings {
  url?: string;
  format?: PushFormat;
  heartbeatUrl?: string;
}

export interface Settings {
  thresholds: Required<Thresholds>;
  tools: Record<string, Thresholds>;
  /** By origin. */
  sites: Record<string, Site>;
  notify: { stuck: boolean; needsYou: boolean; finished?: boolean };
  budget?: Budget;
  push?: PushSettings;
}

const defaultSettings: Settings = {
  thresholds: defaultThresholds,
  tools: {},
  sites: {},
  notify: { stuck: true, needsYou: true },
};

export const storedSettings = storage.defineItem<Settings>('local:settings', {
  version: 1,
  fallback: defaultSettings,
});

export const changeSettings = (change: (settings: Settings) => Settings) =>
  updateItem(storedSettings, change);

export const changeTool = (tool: string, changes: Thresholds) =>
  changeSettings((settings) => ({
    ...settings,
    tools: { ...settings.tools, [tool]: { ...settings.tools[tool], ...changes } },
  }));

/** The most that any figure of a budget may be. */
export const largestBudget = 1e12;

export const budgetOn = ({ budget, sites }: Settings, origin: string): Budget =>
  Object.fromEntries(
    budgetNames.map((name) => [name, sites[origin]?.budget?.[name] ?? budget?.[name]]),
  );

export const hasBudget = (settings: Settings, origin: string) =>
  Object.values(budgetOn(settings, origin)).some(Boolean);

export const isToolName = (name: string) => /^\S{1,60}$/.test(name);

export function isWatched({ sites }: Settings, origin: string) {
  const site = sites[origin];
  return !site?.paused && (isLoopback(origin) || site?.enabled === true);
}

export const allows = (settings: Settings, origin: string, backend: string) =>
  isWatched(settings, origin) && !settings.sites[origin]?.without?.includes(switchOf(backend));
