import { signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { siteItem } from '@/lib/content/site-item';
import { t } from '@/lib/platform/i18n';

type Offset = [left: number, up: number];

const keySteps: Record<string, Offset> = {
  ArrowLeft: [16, 0],
  ArrowRight: [-16, 0],
  ArrowUp: [0, 16],
  ArrowDown: [0, -16],
};

/** How far the user has moved the overlay from its place by the composer. */
export const offset = signal<Offset>([0, 0]);
const store = siteItem<Offset>('offset', [0, 0], (saved) => {
  offset.value = saved;
});

export function Grip() {
  const drag = useRef<{ x: number; y: number; from: Offset }>(undefined);
  const put = (place: Offset) => {
    offset.value = place;
    void store(place);
  };

  return (
    <button
      type="button"
      class="grip"
      aria-label={t('pill_move')}
      title={t('pill_move')}
      onPointerDown={({ currentTarget, pointerId, clientX: x, clientY: y }) => {
        currentTarget.setPointerCapture(pointerId);
        drag.current = { x, y, from: offset.value };
      }}
      onPointerMove={({ clientX, clientY }) => {
        if (!drag.current) return;
        const { x, y, from } = drag.current;
        offset.value = [from[0] + x - clientX, from[1] + y - clientY];
      }}
      onLostPointerCapture={() => {
        drag.current = undefined;
        put(offset.value);
      }}
      onDblClick={() => put([0, 0])}
      onKeyDown={(event) => {
        const step = keySteps[event.key];
        if (step) put([offset.value[0] + step[0], offset.value[1] + step[1]]);
        else if (event.key === 'Home') put([0, 0]);
        else return;
        event.preventDefault();
      }}
    >
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <path d="M6 4v.1M10 4v.1M6 8v.1M10 8v.1M6 12v.1M10 12v.1" />
      </svg>
    </button>
  );
}
