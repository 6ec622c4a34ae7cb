/** Takes one of `prompts` away for each of `taken`, since the same text can be queued twice. */
export function without(prompts: string[], taken: string[]) {
  const left = [...prompts];
  for (const prompt of taken) if (left.includes(prompt)) left.splice(left.indexOf(prompt), 1);
  return left;
}
