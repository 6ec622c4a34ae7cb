/** A plugin with a tool that ignores its abort signal. OpenCode puts no time limit on those. */
export default {
  id: 'inventory',
  setup(context) {
    context.tool.transform((tools) => {
      tools.add({
        name: 'sync_inventory',
        description: 'Syncs the inventory',
        input: { type: 'object', properties: { warehouse: { type: 'string' } } },
        options: { codemode: false },
        execute: () => new Promise(() => {}),
      });
    });
  },
};
