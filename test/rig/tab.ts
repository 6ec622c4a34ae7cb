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

/** Makes the click, and says where it landed. */
async function land(element, click) {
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
  await click();
  // A click that leads to another page takes the record with it.
  return record.evaluate((finish) => finish()).catch(() => ({ isOnTarget: true }));
}

/** Moves the pointer onto a control, as often as a settling page makes that necessary. */
const aim = (what, find) =>
  until(`${what} can be pressed`, async () => {
    const element = await find();
    if (!element) return undefined;
    const noteClick = await avoidDoubleClick(element);
    await element.hover();
    return (await element.evaluate((it) => it.matches(':hover'))) && { element, noteClick };
  });

/** Clicks once. No control of Unstick's may move under the pointer, so a miss fails the test. */
async function pressOnce({ page, holdMs }, what, find) {
  const { element, noteClick } = await aim(what, find);
  const { isOnTarget } = await land(element, async () => {
    await page.mouse.down();
    await delay(holdMs);
    await page.mouse.up();
  });
  noteClick();
  if (!isOnTarget) throw new Error(`${what} moved from under the pointer`);
}

/** A browser tab, seen through the page contract. In the extension's own pages, the page itself. */
export class Tab {
  /** How long a click holds the button down. */
  holdMs = 0;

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
    await pressOnce(this, `"${name}"`, () => this.button(name, within));
  }

  /**
   * Clicks one of the app's own elements, `count` times, at its middle or `atEnd`. The app may move
   * it, so this aims again. The overlay must not be in the way.
   */
  async click(selector, { count, atEnd } = {}) {
    const { isOnOverlay } = await until(`${selector} can be clicked`, async () => {
      const element = await this.page.waitForSelector(selector);
      const noteClick = await avoidDoubleClick(element);
      const box = atEnd && (await element.boundingBox());
      const offset = box ? { x: box.width - 24, y: box.height / 2 } : undefined;
      const landing = await land(element, () =>
        element.click({ count, offset, delay: this.holdMs }),
      );
      noteClick();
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

  /** Opens a `<details>` of the overlay. */
  async expand() {
    await pressOnce(this, 'The summary', () => this.find('summary'));
    await this.find('details[open]');
  }

  async openCard() {
    if (await this.page.$('unstick-overlay >>> .card')) return;
    await pressOnce(this, 'The pill', () => this.page.$('unstick-overlay >>> .toggle'));
    await this.find('.card');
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

  /** Opens a row of the popup, or the first. */
  async openRow(id) {
    const opener = `${id ? `[data-session="${id}"]` : '[data-session]'} .opener`;
    const isOpen = await (await this.page.waitForSelector(opener)).evaluate(
      (it) => it.ariaExpanded,
    );
    if (isOpen === 'true') return;
    await pressOnce(this, 'The row', () => this.page.$(`${opener} strong`));
    await this.page.waitForSelector(`${opener}[aria-expanded="true"]`);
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
