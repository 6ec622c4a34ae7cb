import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from './until.ts';

const lastClicks = new WeakMap();

/** Unstick takes two quick clicks on one spot for a double click, and drops the second. */
async function avoidDoubleClick(element) {
  const last = lastClicks.get(element.frame);
  const { x, y } = await element.clickablePoint().catch(() => ({}));
  const isElsewhere = !last || Math.hypot(x - last.x, y - last.y) > 20;
  if (!isElsewhere) await delay(Math.max(0, last.at + 650 - Date.now()));
  return () => lastClicks.set(element.frame, { x, y, at: Date.now() });
}

/** Clicks, and says where it landed: a page that is settling may move a button from under the pointer. */
async function land(element, { count, atEnd } = {}) {
  const noteClick = await avoidDoubleClick(element);
  const record = await element.evaluateHandle((target) => {
    const seen = {};
    const listening = new AbortController();
    const on = (type, note) =>
      addEventListener(
        type,
        (event) => {
          seen.isOnOverlay ||= event.target.localName === 'unstick-overlay';
          note(event.composedPath().includes(target));
        },
        { capture: true, signal: listening.signal },
      );
    on('pointerdown', (isOnTarget) => {
      seen.wasPressed ??= isOnTarget;
    });
    on('click', (isOnTarget) => {
      seen.isOnTarget ??= isOnTarget;
    });
    return () => {
      listening.abort();
      // A menu's row may act as the button goes down, and be gone before there is a click.
      return { ...seen, hasActed: seen.wasPressed && !target.isConnected };
    };
  });
  const box = atEnd && (await element.boundingBox());
  await element.click({ count, ...(box && { offset: { x: box.width - 24, y: box.height / 2 } }) });
  noteClick();
  // A click that leads to another page takes the record with it.
  return record.evaluate((finish) => finish()).catch(() => ({ isOnTarget: true }));
}

const hits = async (element) => element && (await land(element)).isOnTarget;

/** A browser tab, seen through the page contract. In the extension's own pages, the page itself. */
export class Tab {
  constructor(page) {
    this.page = page;
  }

  async go(url) {
    if (!/^(moz-extension:|about:support)/.test(url))
      return this.page.goto(url, { waitUntil: 'load' });
    // Firefox loads its own and its extensions' pages, but never tells the driver so.
    this.page.goto(url, { timeout: 0 }).catch(() => {});
    await until(`${url} loads`, () =>
      this.page.evaluate((at) => location.href === at && document.readyState === 'complete', url),
    );
  }

  state() {
    return this.page.evaluate(() => document.querySelector('unstick-overlay')?.dataset.state);
  }

  reason() {
    return this.page.evaluate(() => document.querySelector('unstick-overlay')?.dataset.reason);
  }

  async reaches(state, options) {
    let last;
    const probe = async () => {
      last = await this.state();
      return last === state;
    };
    await until(`the state is ${state}`, probe, options).catch(async (error) => {
      throw new Error(`${error.message}; it is ${last}: ${await this.text()}`);
    });
  }

  /** From now on, notes every state that the overlay takes. Returns a way to read them. */
  async recordStates() {
    const states = await this.page.evaluateHandle(() => {
      const overlay = document.querySelector('unstick-overlay');
      const seen = [overlay.dataset.state];
      new MutationObserver(() => seen.push(overlay.dataset.state)).observe(overlay, {
        attributeFilter: ['data-state'],
      });
      return seen;
    });
    return () => states.evaluate((seen) => [...seen]);
  }

  /** The room between the pill and the element below it, in the next frame to be drawn. */
  roomAbove(selector) {
    return this.page.evaluate(async (below) => {
      await new Promise(requestAnimationFrame);
      const pill = document.querySelector('unstick-overlay').shadowRoot.querySelector('.pill');
      const { top } = document.querySelector(below).getBoundingClientRect();
      return top - pill.getBoundingClientRect().bottom;
    }, selector);
  }

  text() {
    return this.page.evaluate(() => {
      const root = document.querySelector('unstick-overlay')?.shadowRoot ?? document;
      return (root.body ?? root.querySelector('.unstick')).innerText;
    });
  }

  /** The visible button whose accessible name begins with `name`, or undefined. */
  async button(name, within) {
    const find = (start, selector) => {
      const root = document.querySelector('unstick-overlay')?.shadowRoot ?? document;
      const buttons = (selector ? root.querySelector(selector) : root)?.querySelectorAll('button');
      return [...(buttons ?? [])].find(
        (button) =>
          (button.ariaLabel ?? button.textContent).startsWith(start) && button.checkVisibility(),
      );
    };
    return (await this.page.evaluateHandle(find, name, within)).asElement() ?? undefined;
  }

  /** A real click, which the extension sees as trusted. */
  async press(name, within) {
    await until(`"${name}" can be pressed`, async () => hits(await this.button(name, within)));
  }

  /**
   * The same, on one of the page's own elements: `count` times, and at its middle or `atEnd`. The
   * overlay must not be in the way.
   */
  async click(selector, how) {
    const { isOnOverlay } = await until(`${selector} can be clicked`, async () => {
      const landing = await land(await this.page.waitForSelector(selector), how);
      return (landing.isOnTarget || landing.hasActed || landing.isOnOverlay) && landing;
    });
    if (isOnOverlay) throw new Error(`The overlay took a click that was meant for ${selector}`);
  }

  /** Polls, since `waitForSelector` sleeps through changes inside a shadow root. */
  find(selector) {
    return until(`the overlay has ${selector}`, () =>
      this.page.$(`unstick-overlay >>> ${selector}`),
    );
  }

  /** Opens a `<details>` of the overlay. Like `press`, it aims again if the card has shifted. */
  async expand() {
    await until('the summary is clicked', async () => hits(await this.find('summary')));
    await this.find('details[open]');
  }

  async openCard() {
    await until('the card opens', async () => {
      await hits(await this.page.$('unstick-overlay >>> .toggle[aria-expanded="false"]'));
      return this.page.$('unstick-overlay >>> .card');
    });
  }

  badges() {
    return this.page.$$eval('unstick-badge', (badges) =>
      badges.map(({ dataset, shadowRoot, parentElement }) => ({
        session: dataset.session,
        state: dataset.state,
        text: shadowRoot.querySelector('.unstick').textContent,
        beside: parentElement.textContent,
      })),
    );
  }

  /** The popup's rows, top to bottom. */
  rows() {
    return this.page.$$eval('[data-session]', (rows) =>
      rows.map(({ dataset: { session, state } }) => ({ session, state })),
    );
  }

  async fill(selector, text) {
    const field = await this.page.waitForSelector(selector);
    await field.evaluate((input) => input.select());
    await field.type(text);
    await field.press('Tab');
  }

  transitionsEnd() {
    return until('the page has stopped sliding and fading', () =>
      this.page.evaluate(
        () => !document.getAnimations().some((any) => any instanceof CSSTransition),
      ),
    );
  }

  async screenshot(path) {
    await mkdir(dirname(path), { recursive: true });
    await this.transitionsEnd();
    await this.page.screenshot({ path });
  }

  async close() {
    if (!this.page.isClosed()) await this.page.close();
  }
}
