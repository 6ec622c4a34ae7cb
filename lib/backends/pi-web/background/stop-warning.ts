import { msg } from '@/lib/model/message';
import type { Actor } from '@/lib/model/snapshot';
import type { Run } from './run';
import type { SentPrompts } from './sent-prompts';

/** Whether these queued prompts have images. Only the companion can see them on the server. */
export function imagesIn(
  queued: string[],
  { id, run, sent }: { id: string; run?: Run; sent: SentPrompts },
) {
  const count = run?.queuedImages;
  if (count !== undefined) return count > 0 ? 'some' : undefined;
  // A prompt with no text was sent for its image.
  const seen = queued.map((text) => text.trim() === '' || sent.hadImages(id, text));
  if (seen.includes(true)) return 'some';
  return seen.includes(undefined) ? 'unknown' : undefined;
}

/** A stop takes back the prompts that have yet to run, and pi-web gives back only their text. */
export function stopWarningOf(id: string, run: Run, sent: SentPrompts): Actor['stopWarning'] {
  const images = imagesIn(run.queue ?? [], { id, run, sent });
  if (images === 'some' || sent.unstarted(id, run)?.hasImages) {
    return { text: msg('pi_stop_loses_images'), isLoss: true };
  }
  return images && { text: msg('pi_stop_may_lose_images') };
}
