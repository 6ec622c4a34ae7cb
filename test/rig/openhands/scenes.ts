import chat from './chat.ts';

const run = (command) => ({ calls: [chat.shell(command)] });

/** By title, the arguments of `runWith`. */
export default {
  Answered: [{}, run('true')],
  Asks: [{ confirmation_policy: { kind: 'AlwaysConfirm' } }, run('rm -r build')],
  Refused: [{}, run('true'), { status: 400, message: 'Your credit balance is too low' }],
  'Call as text': [{}, { text: '<tool_call>{"name": "terminal"}</tool_call>' }],
  Loops: [{}, { cycle: [run('true')] }],
  // Last, since each takes some of the server's few threads.
  Hangs: [{}, run('true'), { calls: [chat.shell('true', 10), chat.hungCall] }],
  Prints: [{}, { calls: [['terminal', { command: 'while sleep 1; do date; done' }]] }],
};

export const readsOf = (id) => [
  `/conversations/${id}`,
  `/conversations/${id}/events/search?sort_order=TIMESTAMP_DESC&limit=40`,
];
export const lists = ['running', 'waiting_for_confirmation'].map(
  (status) => `/conversations/search?status=${status}`,
);
