import { digest } from '../digest';
import { RecentSet } from './recent-set';

/** Scripts that are written without spaces count by the character. */
const wordPattern =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]|[\p{L}\p{M}]+|\p{N}+/gu;

export const wordsIn = (text: string): string[] => text.toLowerCase().match(wordPattern) ?? [];

/** Counters, and ids in hexadecimal. */
export const withoutNumbers = (text: string) => text.replace(/\b[\da-f]{8,}\b|\d+/g, '#');

const times =
  /\b\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d?:\d\d:\d\d(\.\d+)?\b|\b(\d[\d.]{0,9} ?([nµm]?s|secs?|seconds?|m|mins?|minutes?|h))+\b/g;

/** Durations and times of day differ at each run of a command, whatever it finds. */
export const withoutTimes = (text: string) => text.replace(times, '#');

/** Longer than any restatement, so only an exact repeat is nothing new. */
const longText = 1500;
const enoughNewWords = 8;

/** Tells a text that says something new from one that restates earlier ones, even reworded. */
export class Said {
  private readonly seen = new RecentSet(1000);

  isNew(text: string) {
    if (text.length > longText) return this.seen.add(digest(text));
    const words = new Set(wordsIn(text));
    const { length } = [...words].filter((word) => this.seen.add(word));
    return length >= enoughNewWords || length > words.size / 3;
  }
}
