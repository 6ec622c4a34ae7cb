import * as controls from './page.ts';
import { hungTool } from './scenes.ts';

export default {
  ...controls,
  shell: (command) => ['bash', { command, timeout: 3_600_000 }],
  hungCall: hungTool,
  open: (browser, app, id) => browser.open(app.url(id)),
};
