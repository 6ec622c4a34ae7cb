import { batch, computed, signal } from '@preact/signals';
import type { ServerView } from '@/lib/model/views';
import type { BackendPage } from './backend';
import { isOnDark } from './theme';

/** What the page shows and what the worker says, as signals for all else to follow. */
export class PageState {
  readonly server = signal<ServerView>();
  readonly sessionId = signal<string>();
  readonly isBusy = signal(false);
  readonly isVisible = signal(false);
  readonly isDark = signal(false);
  readonly composer = signal<Element | null>(null);
  readonly composerBox = signal<DOMRect>();
  /** The page still shows a run that has ended, and can't be made to look again. */
  readonly isStale = signal(false);
  /** Prompts from the queue that the composer would not take. */
  readonly unplacedPrompts = signal<string[]>([]);
  /** Goes up each time the page is read. An effect reads it to run again then. */
  readonly revision = signal(0);
  readonly session = computed(() =>
    this.server.value?.sessions.find(({ id }) => id === this.sessionId.value),
  );
  readonly actorInView = computed(() => {
    this.revision.value;
    return this.session.value && this.page.actorInView?.(this.session.value);
  });

  constructor(readonly page: BackendPage) {}

  look() {
    batch(() => {
      this.findComposer();
      this.sessionId.value = this.page.sessionId();
      this.isBusy.value = this.page.isBusy();
      this.isVisible.value = !document.hidden;
      this.isDark.value = this.page.isDark?.() ?? isOnDark(this.composer.peek());
      this.revision.value++;
    });
  }

  findComposer() {
    const composer = this.page.composer();
    const box = composer?.getBoundingClientRect();
    batch(() => {
      this.composer.value = composer;
      this.composerBox.value = box?.width ? box : undefined;
    });
  }
}
