import { digest } from '../digest';
import type { Loop } from '../snapshot';

// A text loops when it has stopped saying anything new. Tables, logs and code repeat their shape,
// but keep bringing new names and numbers.

const leastRounds = 4;
/** How many characters of prose with nothing new make a loop. */
const leastCredit = 240;
/** A long loop is over after about two new sentences. */
const mostCredit = 1200;
const newProseCost = 6;
/** Healthy code and data do repeat exactly, for pages: a table of zeros, a list of fixtures. */
const structuredWeight = 1 / 250;
const longestUnit = 200;
const longestPassage = 240;
const remembered = 4000;

const unitEnd = /\n|[.!?…؟।]+["'”’)]*[ \t]+|[。！？]+/u;
const sentenceEnd = /[.!?…؟।。！？:：]["'”’)*]*$/u;
/** Scripts that are written without spaces count by the character. */
const tokenPattern =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]|[\p{L}\p{M}]+|\p{N}+/gu;
const structuredLine = /^(\s{2,}|\t|\s?\* {0,1}@|\s\*|\/[/*]|[#|<>{["'])/;
const codeMarks = /[{}=|\\<>]|;$|:\/\/|\w{40}|\w\(.*\),?$/;

/** A set that forgets what it has not met for a while. */
class RecentSet {
  private newer = new Set<string>();
  private older = new Set<string>();

  /** Returns whether it was new. */
  add(value: string) {
    const isNew = !this.newer.has(value) && !this.older.has(value);
    if (this.newer.size >= remembered) [this.older, this.newer] = [this.newer, new Set()];
    this.newer.add(value);
    return isNew;
  }
}

/** A stretch of text that has said next to nothing new. */
class Streak {
  credit = 0;
  units = 0;
  /** The units that were new only by a number. */
  counted = 0;
  sentences = 0;
  trigrams = 0;
  readonly distinct = new Set<string>();
  readonly numbered = new RecentSet();
  passage = '';
  id?: string;
}

/** Finds a loop in streamed text, in bounded memory and linear time. */
export class TextLoop {
  /** How much has been added. */
  length = 0;
  private pending = '';
  private line?: { isStructured: boolean; isNumbered: boolean };
  private isFenced = false;
  private readonly seen = new RecentSet();
  private streak = new Streak();

  get loop(): Loop | undefined {
    const { credit, units, counted, sentences, trigrams, distinct, passage, id = '' } = this.streak;
    const rounds = Math.round(trigrams / distinct.size) + 1;
    // A list or a log: half of it counts up, or each round does and it is not made of sentences.
    const isList = 2 * counted >= units || (2 * counted >= rounds && 2 * sentences < units);
    if (credit < leastCredit || rounds < leastRounds || isList) return undefined;
    return { kind: 'text', id, sample: passage.trim(), rounds, size: units };
  }

  add(text: string) {
    this.length += text.length;
    for (let at = 0; at < text.length; at += longestUnit) {
      this.pending += text.slice(at, at + longestUnit);
      for (let end = this.endOfUnit(); end > 0; end = this.endOfUnit()) {
        this.takeUnit(this.pending.slice(0, end));
        this.pending = this.pending.slice(end);
      }
    }
  }

  /** For a text of which only the end is known, and that is now `length` long. */
  addTail(tail: string, length: number) {
    const added = length - this.length;
    if (added <= 0) return;
    // The sentence that a gap cuts into would seem new.
    if (added > tail.length) this.pending = '';
    const from = added > tail.length ? this.endOfUnit(tail) : tail.length - added;
    this.add(tail.slice(from));
    this.length = length;
  }

  private endOfUnit(text = this.pending) {
    const match = unitEnd.exec(text.slice(0, longestUnit));
    if (match) return match.index + match[0].length;
    return text.length < longestUnit ? 0 : text.lastIndexOf(' ', longestUnit) + 1 || longestUnit;
  }

  private takeUnit(unit: string) {
    if (!this.line && /^\s*(```|~~~)/.test(unit)) this.isFenced = !this.isFenced;
    this.line ??= { isStructured: structuredLine.test(unit), isNumbered: /^\W*\d/.test(unit) };
    const { isStructured, isNumbered } = this.line;
    if (unit.endsWith('\n')) this.line = undefined;

    const text = unit.trim();
    const tokens = text.toLowerCase().match(tokenPattern) ?? [];
    const words = tokens.filter((token) => !/^\p{N}/u.test(token));
    const isProse =
      !(this.isFenced || isStructured || codeMarks.test(text)) &&
      words.join('').length >= 0.6 * text.length;
    if (text) this.judge(unit, tokens, isProse, isNumbered);
  }

  private judge(unit: string, tokens: string[], isProse: boolean, isNumbered: boolean) {
    const { seen, streak } = this;
    const shape = tokens.map((token) => (isProse && /^\p{N}/u.test(token) ? '#' : token));
    const trigrams = (shape.length > 0 ? shape : [unit.trim()]).map((_, at, all) =>
      digest(all.slice(Math.max(0, at - 2), at + 1).join(' ') + (at < 2 ? '^' : '')),
    );
    const newWords = shape.filter((token) => seen.add(token));
    const newShare = trigrams.filter((trigram) => seen.add(` ${trigram}`)).length / trigrams.length;
    const isNewUnit = seen.add(`\n${digest(shape.join(' '))}`);
    // Only a sentence may be reworded and still count as a repeat. A line must come back whole.
    const mayVary = isProse && sentenceEnd.test(unit.trim());
    const isNewLine = !mayVary && isNewUnit && unit.endsWith('\n');
    const isNew =
      newWords.length > 0 || isNewLine || newShare > (mayVary ? 0.4 : isProse ? 0.1 : 0);

    if (isNew) {
      streak.credit = isProse ? streak.credit - newProseCost * unit.length : 0;
      if (streak.credit <= 0 && streak.units > 0) this.streak = new Streak();
      streak.credit = Math.max(0, streak.credit);
      return;
    }
    const hasNewNumber = shape.includes('#') && streak.numbered.add(digest(unit));
    const isCounted = isProse && (hasNewNumber || isNumbered);
    const gain = isCounted ? 0 : unit.length * (isProse ? 1 : structuredWeight);
    streak.credit = Math.min(mostCredit, streak.credit + gain);
    streak.units++;
    streak.sentences += Number(mayVary);
    streak.counted += Number(isCounted);
    streak.id ??= digest(unit);
    const { size } = streak.distinct;
    for (const trigram of trigrams) streak.distinct.add(trigram);
    streak.trigrams += trigrams.length;
    const isUnshown = streak.distinct.size > size && streak.passage.length < longestPassage;
    if (isUnshown) streak.passage += unit;
    if (streak.distinct.size > remembered) this.streak = new Streak();
  }
}
