import { batch, computed, signal } from '@preact/signals';
import type { ServerView } from '@/lib/model/views';
import type { BackendPage } from './backend';
import { isOnDark } from './theme';

const gapPx = 8;

/** What the page shows and what the worker says, as signals for all else to follow. */
export class PageState {
  readonly server = signal<ServerView>();
  readonly sessionId = signal<string>();
  readonly isBusy = signal(false);
  readonly isDark = signal(false);
  readonly composer = signal<Element | null>(null);
  /** The composer's top right corner, from the window's bottom right. */
  readonly anchorRight = signal(gapPx);
  readonly anchorBottom = signal(gapPx);
  /** The page still shows a run that has ended, and can't be made to look again. */
  readonly isStale = signal(false);
  /** Prompts from the queue that the composer would not take. */
  readonly unplacedPrompts = signal<string[]>([]);
  /** Goes up with each look at the page. */
  readonly looks = signal(0);
  readonly session = computed(() =>
    this.server.value?.sessions.find(({ id }) => id === this.sessionId.value),
  );

  constructor(readonly page: BackendPage) {}

  look() {
    batch(() => {
      this.findComposer();
      this.sessionId.value = this.page.sessionId();
      this.isBusy.value = this.page.isBusy();
      this.isDark.value = this.page.isDark?.() ?? isOnDark(this.composer.peek());
      this.looks.value++;
    });
  }

  findComposer() {
    const composer = this.page.composer();
    const box = composer?.getBoundingClientRect();
    batch(() => {
      this.composer.value = composer;
      this.anchorRight.value = Math.max(gapPx, box?.width ? innerWidth - box.right : 2 * gapPx);
      this.anchorBottom.value = gapPx + (box?.width ? innerHeight - box.top : gapPx);
    });
  }
}
