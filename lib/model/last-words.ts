import { clip } from './message';

const longestSentence = 300;
const longestRemark = 80;
/** What follows a question that is meant, and doesn't answer it. */
const remark =
  /let me know|tell me|say the word|your call|up to you|^(if|otherwise|please)\b|告诉我|请确认|如果/i;
const listItem = /^\s*([-*•]|\(?[\da-z][.)])\s/i;

const asPlainText = (line: string) =>
  line
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/^\s*(#+|>|[-*•])\s+|\*\*|__|`/g, '')
    .trim();

/** The segmenter would end a sentence at these dots. */
const abbreviation = /\b(e\.g|i\.e|vs|cf)\. /gi;
const joiner = '\u2060';

const sentencesOf = (line: string) =>
  [
    ...new Intl.Segmenter('en', { granularity: 'sentence' }).segment(
      asPlainText(line).replace(abbreviation, `$1${joiner} `),
    ),
  ]
    .map(({ segment }) => segment.replaceAll(joiner, '.').trim())
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));

export const isQuestion = (sentence = '') => /[?？؟][^\p{L}\p{N}]*$/u.test(sentence);

/** An answer's last sentence, without code. A question counts as the last if only its options or a short remark follow it. */
export function lastSentenceOf(answer: string) {
  const prose = answer.split('```').filter((_, at, all) => (all.length - at) % 2 === 1);
  const lines = prose
    .join('\n')
    .slice(-3000)
    .split('\n')
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const beforeList = sentencesOf(lines.findLast((line) => !listItem.test(line)) ?? '').at(-1);
  const [final = '', before] = lines.slice(-2).flatMap(sentencesOf).reverse();
  const isRemark = final.length <= longestRemark && !isQuestion(final) && remark.test(final);
  const last = [beforeList, isRemark ? before : undefined].find(isQuestion) ?? final;
  // Its end says whether it asks.
  if (last.length > longestSentence) return `…${[...last].slice(-longestSentence).join('')}`;
  return clip(last, longestSentence) || undefined;
}
