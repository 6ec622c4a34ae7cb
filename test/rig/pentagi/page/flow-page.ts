import { h } from 'preact';
import { useState } from 'preact/hooks';
import { mutate, query, request, usePolled } from './client.ts';
import { Composer } from './composer.ts';
import { Messages } from './messages.ts';
import { createAssistant, putUserInput, stopAssistant, stopFlow } from './operations.ts';

const isBusy = (actor) => ['created', 'running'].includes(actor?.status);

async function read(flowId) {
  const tail = async (name) =>
    (await request(`/flows/${flowId}/${name}/?page=1&type=init&pageSize=20`)).data[name].reverse();
  const { assistants } = await query(`{ assistants(flowId: ${flowId}) { id title status } }`);
  return { assistants, automation: await tail('msglogs'), assistant: await tail('assistantlogs') };
}

const toast = ({ title, description }) =>
  h(
    'li',
    { 'data-sonner-toast': '' },
    h('div', { 'data-title': '' }, title),
    h('div', { 'data-description': '' }, description),
  );

/** One flow. As on the real page, the chosen assistant shows only as a position in a list. */
export function FlowPage({ flow }) {
  const data = usePolled(() => read(flow.id), flow.id);
  const [chosenTab, setTab] = useState(new URLSearchParams(location.search).get('tab'));
  const [position, setPosition] = useState(0);
  const [failure, setFailure] = useState();
  if (!data) return null;

  const tab = chosenTab ?? (data.automation.length > 0 ? 'automation' : 'assistant');
  const assistant = data.assistants[position];
  const send = (title, operation) =>
    mutate(operation).catch((error) => setFailure({ title, description: error.message }));
  const settings = { modelProvider: 'scripted', useAgents: false };
  const composers = {
    automation: {
      busy: isBusy(flow),
      submit: (input) => send('Failed to submit message', putUserInput(flow.id, { input })),
      stop: () => send('Failed to stop flow', stopFlow(flow.id)),
    },
    assistant: {
      busy: isBusy(assistant),
      submit: (input) =>
        send('Failed to create assistant', createAssistant(flow.id, { input, ...settings })),
      stop: () =>
        send('Failed to stop assistant', stopAssistant(flow.id, { assistantId: assistant.id })),
    },
  };

  const tabButton = (name, label) => {
    const id = `tabs-trigger-${name}`;
    const onClick = () => setTab(name);
    return h('button', { id, role: 'tab', 'aria-selected': `${tab === name}`, onClick }, label);
  };
  const onPick = () => setPosition((position + 1) % Math.max(1, data.assistants.length));
  const picker = h(
    'button',
    { id: 'picker', 'aria-haspopup': 'dialog', onClick: onPick },
    h('span', { class: 'bg-muted' }, assistant ? position + 1 : 'New'),
  );
  const messages = data[tab]
    .filter((log) => tab === 'automation' || log.assistant_id === assistant?.id)
    .map((log) => h('p', { key: log.id, class: log.type }, log.message));
  const crumb = h('li', {}, h('span', { 'aria-current': 'page', class: 'truncate' }, flow.title));

  return [
    h('header', {}, h('nav', { 'aria-label': 'breadcrumb' }, h('ol', {}, crumb))),
    h(
      'section',
      { class: 'flow' },
      h(
        'div',
        { role: 'tablist' },
        tabButton('automation', 'Automation'),
        tabButton('assistant', 'Assistant'),
      ),
      h(
        'div',
        { role: 'tabpanel', key: tab, id: `tabs-content-${tab}` },
        tab === 'assistant' && picker,
        h(Messages, {}, messages),
        h(Composer, composers[tab]),
      ),
    ),
    h('ol', { class: 'toasts' }, failure && toast(failure)),
  ];
}
