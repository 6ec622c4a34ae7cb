/** A custom tool that ignores its abort signal. OpenCode puts no time limit on those. */
export default {
  description: 'Syncs the inventory',
  args: {},
  execute: () => new Promise(() => {}),
};
