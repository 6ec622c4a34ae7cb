import * as controls from './page.ts';

export default {
  ...controls,
  shell: (command) => ['bash', { command }],
  hungCall: ['bash', { command: 'sleep 3600' }],
  open: (browser, app, id) => browser.open(app.url(id)),
};
