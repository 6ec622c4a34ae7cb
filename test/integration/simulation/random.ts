/** Mulberry32, so that a seed always plays the same. */
export function createRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share) => next() < share,
    pick: (...choices) => choices[between(0, choices.length - 1)],
  };
}

/** Another for each run of the long simulations, unless `SEED` repeats one. */
export const freshSeed = Number(process.env.SEED ?? Date.now() % 1e9);
