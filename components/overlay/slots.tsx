import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export function useHover() {
  const [isHovered, setHovered] = useState(false);
  const listeners = {
    onPointerEnter: () => setHovered(true),
    onPointerLeave: () => setHovered(false),
  };
  return [isHovered, listeners] as const;
}

interface Props {
  class: string;
  /** While the pointer is near. */
  isHeld: boolean;
  /** Each with a key. */
  children: (VNode | false | undefined)[];
}

/**
 * A row or a column whose end is fixed. While it is held, an item that goes leaves a gap and a new
 * one joins at the start, so that nothing slides under the pointer.
 */
export function Slots({ class: className, isHeld, children }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const sizes = useRef(new Map<string, { width: number; height: number }>());
  const items = new Map(children.flatMap((item) => (item ? [[String(item.key), item]] : [])));

  const kept = isHeld ? [...sizes.current.keys()] : [];
  const all = [...[...items.keys()].filter((key) => !kept.includes(key)), ...kept];
  // A gap at the start holds nothing in place.
  const keys = items.size > 0 ? all.slice(all.findIndex((key) => items.has(key))) : [];

  useLayoutEffect(() => {
    // Measuring forces a layout of the whole page.
    const slots = isHeld ? (list.current?.children ?? []) : [];
    const boxes = [...slots].map((slot) => slot.getBoundingClientRect());
    sizes.current = new Map(
      boxes.map(({ width, height }, index) => [keys[index] ?? '', { width, height }]),
    );
  });

  const gap = (key: string) => {
    const { width, height } = sizes.current.get(key) ?? {};
    return { width: `${width}px`, height: `${height}px` };
  };
  return (
    <div ref={list} class={className}>
      {keys.map((key) => (
        <div key={key} style={items.has(key) ? undefined : gap(key)}>
          {items.get(key)}
        </div>
      ))}
    </div>
  );
}
