import { clip } from './message';

const longestSentence = 300;
const listItem = /^\s*([-*•]|\(?[\da-z][.)])\s/i;

const asPlainText = (line: string) =>
  line
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/^\s*(#+|>|[-*•])\s+|\*\*|__|`/g, '')
    .trim();

const sentencesOf = (line: string) =>
  [...new Intl.Segmenter('en', { granularity: 'sentence' }).segment(asPlainText(line))]
    .map(({ segment }) => segment.trim())
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));

export const isQuestion = (sentence = '') => /[?？؟][^\p{L}\p{N}]*$/u.test(sentence);

/** An answer's last sentence, without code. A question that only its options follow is the last. */
export function lastSentenceOf(answer: string) {
  const prose = answer.split('```').filter((_, at, all) => (all.length - at) % 2 === 1);
  const lines = prose
    .join('\n')
    .slice(-3000)
    .split('\n')
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const lastOf = (line = '') => sentencesOf(line).at(-1);
  const beforeList = lastOf(lines.findLast((line) => !listItem.test(line)));
  const last = (isQuestion(beforeList) ? beforeList : lastOf(lines.at(-1))) ?? '';
  // Its end says whether it asks.
  if (last.length > longestSentence) return `…${[...last].slice(-longestSentence).join('')}`;
  return clip(last, longestSentence) || undefined;
}
