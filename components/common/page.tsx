import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import './page.css';

/** The frame of the extension's full pages. */
export const Page = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <main class="stack">
    <h1 class="row">
      <img src="/icon/96.png" alt="" width={32} height={32} />
      {title}
    </h1>
    {children}
  </main>
);

export function Section(props: { title: string; intro?: string; children?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="panel stack" aria-labelledby={id} tabIndex={-1}>
      <h2 id={id}>{props.title}</h2>
      {props.intro && <p class="faint">{props.intro}</p>}
      {props.children}
    </section>
  );
}
