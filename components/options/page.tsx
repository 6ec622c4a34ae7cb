import type { ComponentChildren } from 'preact';
import './options.css';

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
