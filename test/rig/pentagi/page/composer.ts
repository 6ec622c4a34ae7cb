import { h } from 'preact';
import { useState } from 'preact/hooks';
import { version } from './client.ts';

/** Like the real one, it is emptied after a submit even when the server refused the message. */
export function Composer({ busy, submit, stop }) {
  const [text, setText] = useState('');
  const [stopping, setStopping] = useState(false);

  async function send(event) {
    event.preventDefault();
    if (!text.trim()) return;
    await submit(text);
    setText('');
  }

  async function onStop() {
    setStopping(true);
    await stop();
    setStopping(false);
  }

  const stopButton = {
    type: 'button',
    class: 'bg-destructive',
    'aria-label': version.stopLabel,
    disabled: stopping,
    onClick: onStop,
  };
  return h(
    'form',
    { onSubmit: send },
    h('textarea', {
      name: 'message',
      'aria-label': 'Message',
      value: text,
      disabled: busy,
      onInput: (event) => setText(event.target.value),
      // Enter sends without a submit event.
      onKeyDown: (event) => event.key === 'Enter' && !event.shiftKey && send(event),
    }),
    busy ? h('button', stopButton, '■') : h('button', { type: 'submit' }, 'Send'),
  );
}
