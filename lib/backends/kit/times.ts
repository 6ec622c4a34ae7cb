const pick =
  (choose: typeof Math.max) =>
  (...times: (number | undefined)[]) => {
    const known = times.filter((time) => time !== undefined);
    return known.length > 0 ? choose(...known) : undefined;
  };

/** Of the times that are known. */
export const latest = pick(Math.max);
export const earliest = pick(Math.min);
