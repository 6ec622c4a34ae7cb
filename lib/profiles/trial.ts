import type { Failure } from '@/lib/model/failure';
import type { ActorView } from '@/lib/model/views';

// What a profile's Test shows.

export interface FilledRequest {
  method: string;
  path: string;
  json?: unknown;
}

export interface Exchange {
  request: FilledRequest;
  response?: string;
  /** What each JSONPath matched last, and how many matches it had. */
  found: { field: string; value?: string; count: number }[];
}

/** One read of a session, with each request and response. */
export interface Trial {
  sessionId?: string;
  exchanges: Exchange[];
  /** Those for which no open tab had a value. */
  missingHeaders?: string[];
  /** How many of each were recognised, where the profile has `turns`. */
  turns?: { prompts: number; replies: number; calls: number };
  actor?: ActorView;
  failure?: Failure;
}
