import { signal } from '@preact/signals';
import { second } from '@/lib/model/time';

let timer: ReturnType<typeof setInterval>;

const ticks = signal(0, {
  watched() {
    timer = setInterval(() => document.hidden || ticks.value++, second);
  },
  unwatched: () => clearInterval(timer),
});

/** The time. A view that reads it is drawn again each second; no timer runs while none does. */
export function tickingNow() {
  ticks.value;
  return Date.now();
}
