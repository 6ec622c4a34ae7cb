import type { Message } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { Step } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import type { Cache } from '../watch/cache';

export const deadlineMs = 5 * second;
export const verifyMs = 3 * second;

/** It answers before the session has settled, so only the reads after it count. */
export const interruptStep = (client: Client, id: string, label: Message): Step => ({
  id: 'interrupt',
  label,
  deadlineMs,
  verifyMs,
  repeatable: true,
  run: (signal) => client.interrupt(id, signal),
});

export const hasLeft = (cache: Cache, ids: string[]) => ids.every((id) => !cache.active.has(id));
