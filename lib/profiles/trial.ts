import type { Failure } from '@/lib/model/failure';
import type { Actor } from '@/lib/model/snapshot';

// What a profile's Test shows.

export interface FilledRequest {
  method: string;
  path: string;
  json?: unknown;
}

export interface Exchange {
  request: FilledRequest;
  answer?: string;
  /** What each JSONPath matched last, and how many matches it had. */
  found: { field: string; value?: string; count: number }[];
}

/** One reading, laid open. */
export interface Trial {
  sessionId?: string;
  exchanges: Exchange[];
  actor?: Actor;
  failure?: Failure;
}
