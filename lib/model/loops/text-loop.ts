import { digest } from '../digest';
import type { Loop } from '../snapshot';
import { RecentSet } from './recent-set';
import { wordsIn } from './words';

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
const leastFiller = 600;
const longestFiller = 2000;
const longestPeriod = 24;

const unitEnd = /\n|[.!?…؟।۔።]+["'”’)]*[ \t]+|[。！？]+/u;
const sentenceEnd = /[.!?…؟।۔።。！？:：]["'”’)*]*$/u;
const structuredLine = /^(\s{2,}|\t|\s?\* {0,1}@|\s\*|\/[/*]|[#|<>{["'])/;
const codeMarks = /[{}=|\\<>]|;$|:\/\/|\w{40}|\w\(.*\),?$/;
/** A report says what was done. A loop keeps saying what it is about to do. */
const intention = /\b(let me|let's|I('ll| will| need| should)|again)\b|让我|我来|再/i;

/** Finds white space, or a few signs over and over, where there are no words to go by. */
class Filler {
  /** How much has come since the last letter or digit, and the end of that. */
  private length = 0;
  private tail = '';

  add(text: string) {
    const signs = text.split(/[\p{L}\p{N}]/u).at(-1) ?? '';
    if (signs !== text) [this.length, this.tail] = [0, ''];
    this.length += signs.length;
    this.tail = (this.tail + signs).slice(-longestFiller);
  }

  get loop(): Loop | undefined {
    const { length: size, tail } = this;
    if (size < leastFiller) return undefined;
    // A rule or a table's padding may be long. Empty lines and emoji in such numbers are neither.
    const isPadding = !/\n[ \t]{0,4}\n|\p{Extended_Pictographic}/u.test(tail);
    if (isPadding && size < longestFiller) return undefined;
    const end = tail.slice(-leastFiller);
    const period = end.indexOf(end.slice(0, -longestPeriod), 1);
    const isBlank = end.trim() === '';
    if (!isBlank && period < 0) return undefined;
    const sample = isBlank ? '' : [...end.slice(0, 3 * period + 2)].slice(1, -1).join('').trim();
    return {
      kind: 'text',
      id: 'filler',
      sample,
      rounds: Math.floor(size / Math.max(1, period)),
      size,
    };
  }
}

/** A stretch of text that has said next to nothing new. */
class Streak {
  credit = 0;
  units = 0;
  /** The units that were new only by a number. */
  counted = 0;
  sentences = 0;
  lines = 0;
  trigrams = 0;
  readonly distinct = new Set<string>();
  readonly numbered = new RecentSet(remembered);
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
  private readonly seen = new RecentSet(remembered);
  private streak = new Streak();
  private readonly filler = new Filler();

  get loop(): Loop | undefined {
    return this.filler.loop ?? this.proseLoop;
  }

  private get proseLoop(): Loop | undefined {
    const { credit, units, counted, sentences, lines, trigrams, distinct, passage } = this.streak;
    if (credit < leastCredit) return undefined;
    const rounds = Math.round(trigrams / distinct.size) + 1;
    // In a list or a log, each round counts up, and stands in lines or is not made of sentences.
    const isReport = 2 * counted >= units - 1 && 2 * lines >= counted && !intention.test(passage);
    const isList = isReport || (2 * counted >= rounds && 2 * sentences < units);
    if (rounds < leastRounds || isList) return undefined;
    return { kind: 'text', id: this.streak.id ?? '', sample: passage.trim(), rounds, size: units };
  }

  add(text: string) {
    this.length += text.length;
    for (let at = 0; at < text.length; at += longestUnit) {
      this.filler.add(text.slice(at, at + longestUnit));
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
    this.line ??= { isStructured: structuredLine.test(unit), isNumbered: /^\P{L}*\d/u.test(unit) };
    const { isStructured, isNumbered } = this.line;
    if (unit.endsWith('\n')) {
      this.line = undefined;
      this.streak.lines += Number(this.streak.units > 0);
    }

    const text = unit.trim();
    const tokens = wordsIn(text);
    const words = tokens.filter((token) => !/^\p{N}/u.test(token));
    const isProse =
      !(this.isFenced || isStructured || codeMarks.test(text)) &&
      words.join('').length >= 0.6 * text.replace(/\d{1,4}/g, '0').length;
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
