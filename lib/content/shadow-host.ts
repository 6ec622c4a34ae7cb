import baseCss from '@/components/common/base.css?inline';

export const overlayTag = 'unstick-overlay';

/** An element of ours whose styles and the app's can't reach each other. */
export function shadowHost(tag: string, css: string) {
  const host = document.createElement(tag);
  const style = document.createElement('style');
  const container = document.createElement('span');
  style.textContent = baseCss + css;
  container.className = 'unstick';
  host.attachShadow({ mode: 'open' }).append(style, container);
  return { host, container };
}

export type ShadowHost = ReturnType<typeof shadowHost>;

/** Writes only what differs, so that the app's observers stay quiet. */
export function setData({ dataset }: HTMLElement, data: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(data)) {
    if (value === undefined) delete dataset[name];
    else if (dataset[name] !== value) dataset[name] = value;
  }
}
