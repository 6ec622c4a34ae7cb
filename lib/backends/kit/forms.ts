/** They say what a call is for, and change nothing about what it does. */
const remarks = ['description', 'timeout'];

/** All of a call's arguments, uncut, for the user to allow. A command comes first, with no label. */
export function wholeInput(input: unknown) {
  const show = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  if (!(input instanceof Object)) return show(input ?? '');
  const { command, ...rest } = input as Record<string, unknown>;
  const others = Object.entries(rest)
    .filter(([name]) => command === undefined || !remarks.includes(name))
    .map(([name, value]) => `${name}: ${show(value)}`);
  return [...(command === undefined ? [] : [show(command)]), ...others].join('\n');
}
