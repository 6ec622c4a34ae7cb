import type { LentHeaders } from '@/lib/model/presence';
import { delay, second } from '@/lib/model/time';
import { Secrets } from './secrets';

/** A frozen tab never answers. */
const askingMs = 1 * second;

/** A tab whose page may lend. Calling it asks the page to say again what it has. */
export type Lender = () => void;

const isEmpty = (headers: LentHeaders) => Object.keys(headers).length === 0;

export const fuller = (a: LentHeaders, b: LentHeaders) =>
  Object.keys(b).length > Object.keys(a).length ? b : a;

/** The headers with which an app's page signs its requests, borrowed for one origin and login. */
export class Credentials {
  readonly secrets = new Secrets();
  private use = new AbortController();
  /** What each had to lend when it last spoke. */
  private readonly lenders = new Map<Lender, LentHeaders>();
  /** The last that the server refused, as JSON. */
  private refused?: string;
  private asking?: { awaited: Set<Lender>; done: AbortController; promise: Promise<void> };

  constructor(
    /** The same object for as long as they are unchanged. */
    public headers: LentHeaders = {},
    private readonly onChange?: () => void,
  ) {
    this.secrets.add(headers);
  }

  /** Aborts when the present headers are dropped. */
  get signal() {
    return this.use.signal;
  }

  /** A tab that signs out, or opens signed out, drops them. One that stays so has no more say. */
  offer(lender: Lender, headers: LentHeaders) {
    const hasAny = !isEmpty(headers);
    const before = this.lenders.get(lender);
    // A sign-out may take the token and leave the other headers.
    const hasSignedOut = before ? Object.keys(before).some((name) => !(name in headers)) : !hasAny;
    this.lenders.set(lender, headers);
    this.secrets.add(headers);
    // A tab that still has older or refused ones must not displace another tab's.
    const isStale = JSON.stringify(headers) === this.refused;
    const isNews = JSON.stringify(headers) !== JSON.stringify(before);
    if (hasSignedOut) this.hold(headers);
    else if (hasAny && (isEmpty(this.headers) || (!isStale && (isNews || this.asking)))) {
      this.hold(this.completed(headers));
    }
    this.asking?.awaited.delete(lender);
    if ((hasAny && !isStale) || this.asking?.awaited.size === 0) this.asking?.done.abort();
  }

  /** Its tab has closed. What it lent is kept. */
  removeLender(lender: Lender) {
    this.lenders.delete(lender);
  }

  /** Forgets them, unless a page is open to say whether they still hold. */
  dropIfUnattended() {
    if (this.lenders.size === 0) this.hold({});
  }

  /** After the server has `refused` these: asks the tabs, and says whether there is something else to try. */
  async renew(refused: LentHeaders) {
    if (!isEmpty(refused)) this.refused = JSON.stringify(refused);
    if (this.headers === refused && this.lenders.size > 0) await this.ask();
    return this.headers !== refused && !isEmpty(this.headers);
  }

  /** A new tab lacks what another keeps in its `sessionStorage`, and must not take that away. */
  private completed(headers: LentHeaders) {
    const includesThem = (other: LentHeaders) =>
      Object.entries(headers).every(([name, value]) => other[name] === value);
    return [...this.lenders.values()].filter(includesThem).reduce(fuller, headers);
  }

  private ask() {
    if (this.asking) return this.asking.promise;
    const done = new AbortController();
    const promise = delay(askingMs, done.signal).then(() => {
      this.asking = undefined;
    });
    this.asking = { awaited: new Set(this.lenders.keys()), done, promise };
    for (const lender of this.lenders.keys()) lender();
    return promise;
  }

  private hold(headers: LentHeaders) {
    if (JSON.stringify(headers) === JSON.stringify(this.headers)) return;
    this.headers = headers;
    // A token that is merely replaced leaves open streams alone.
    if (isEmpty(headers)) {
      this.use.abort();
      this.use = new AbortController();
    }
    this.onChange?.();
  }
}
