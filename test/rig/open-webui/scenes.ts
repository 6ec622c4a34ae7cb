import chat from './chat.ts';

const run = (command) => ({ calls: [chat.shell(command)] });

/** By title, the arguments of `runWith`. */
export default {
  Answered: [{}, run('true')],
  Hangs: [{}, run('true'), { calls: [chat.hungCall] }],
  Asks: [{}, { calls: [chat.question] }],
  'Wants approval': [{ params: { tool_approval_mode: 'ask' } }, run('rm -r build')],
  Refused: [{}, run('true'), { status: 400, message: 'Your credit balance is too low' }],
  Empty: [{}, run('true'), { text: '' }],
  Loops: [{}, ...Array(4).fill(run('true')), { stall: true }],
};

export const readsOf = (id) => [`/v1/chats/${id}`, `/tasks/chat/${id}`];
export const lists = ['/v1/chats/list?page=1&include_pinned=true&include_folders=true'];
