interface Power {
  requestKeepAwake(level: 'system'): void;
  releaseKeepAwake(): void;
}

/** Chrome's. Firefox has no such API. */
export const { power } = (globalThis as { chrome?: { power?: Power } }).chrome ?? {};
