const SCAN = { input: 'nmap -p- lab.invalid', timeout: 600, message: 'Scanning all ports' };

/** A flow whose pentester has been in a `terminal` call, limited to 10 min, for `ago` seconds. */
export function scanning(world, title, { ago = 20, deaf = false } = {}) {
  const flow = world.addFlow(title, { ago: ago + 9 });
  flow.startTask('Map the lab host', { ago: ago + 6 });
  flow.call('pentester', { message: 'Handing the scan to the pentester' }, { ago: ago + 3 });
  flow.call('terminal', SCAN, { ago, deaf });
  return flow;
}

/** The same, long past the command's limit. */
export const hung = (world, title, options) => scanning(world, title, { ago: 1500, ...options });

/** Adds an assistant that waits for the flow's automation. */
export function waitOn(flow, { title = 'Progress report', ago = 2, ...args } = {}) {
  const assistant = flow.addAssistant(title, { ago: ago + 1 });
  assistant.begin('Tell me when the scan is done', { ago: ago + 1 });
  assistant.wait({ message: 'Waiting for the port scan', ...args }, { ago });
  return assistant;
}

/** Has a flow or an assistant make two calls in turn, which evades PentAGI's own guard. */
export function goRound(actor, rounds, resultOf = () => 'same') {
  for (let round = 0; round < rounds; round++) {
    for (const input of ['ls', 'pwd']) {
      const row = actor.call('terminal', { input, message: `Look ${round} at ${input}` });
      actor.run.settle(row, { result: resultOf(round) });
    }
  }
}

export const neverStarted = (world, title, options) =>
  world.addFlow(title, { status: 'created', ago: 3600, ...options });

/** One flow in each state. */
export function everyState(world) {
  const start = (title) =>
    world.addFlow(title, { ago: 900 }).startTask('Map the lab host', { ago: 890 });
  const flows = {
    finished: world.addFlow('Quarterly audit', { status: 'finished', loaded: false, ago: 9000 }),
    failed: start('Old VPN gateway').endTask('failed', 'The host never answered.', { ago: 800 }),
    ready: start('Mail server').endTask('finished', 'Ports 25 and 993 are open.', { ago: 700 }),
    asking: start('Staging cluster').ask('May I scan the database host too?', { ago: 60 }),
    neverStarted: neverStarted(world, 'Payment API review'),
    slow: scanning(world, 'Branch office', { ago: 400 }),
    stuck: hung(world, 'Legacy intranet'),
    running: scanning(world, 'Web shop'),
  };
  // Scenes backdate each flow as far as they need, but a server makes them in order.
  for (const [index, { row }] of Object.values(flows).entries()) {
    row.created_at = new Date(Date.now() - (600 - index) * 60_000).toISOString();
  }
  waitOn(flows.running, { timeout: '900' });
  return flows;
}
