import { h, render } from 'preact';
import { navigate, query, request, usePolled, version } from './client.ts';
import { FlowList } from './flow-list.ts';
import { FlowPage } from './flow-page.ts';

function link(href, ...children) {
  const onClick = (event) => {
    event.preventDefault();
    navigate(href);
  };
  const anchor = h('a', { href, onClick, 'data-sidebar': 'menu-button' }, children);
  return h('li', { key: href, 'data-sidebar': 'menu-item' }, anchor);
}

function Sidebar({ flows }) {
  const recent = flows
    .slice(0, 5)
    .map(({ id, title }) =>
      link(`/flows/${id}`, h('span', { class: 'id' }, id), h('span', { class: 'truncate' }, title)),
    );
  return h(
    'aside',
    {},
    h('p', { class: 'label' }, h('b', {}, 'Stand-in'), ` for PentAGI ${version.name}`),
    h('ul', {}, link('/flows', 'Flows')),
    h('p', {}, 'Recent flows'),
    h('ul', {}, recent),
    h('button', { id: 'theme', type: 'button', onClick: switchTheme }, 'Light or dark'),
  );
}

function Login() {
  const onSubmit = async (event) => {
    event.preventDefault();
    await request('/auth/login', Object.fromEntries(new FormData(event.target)));
    location.assign('/flows');
  };
  return h(
    'form',
    { class: 'login', onSubmit },
    h('p', { class: 'label' }, 'This is a stand-in for PentAGI. Its one account is filled in.'),
    h('input', { name: 'mail', 'aria-label': 'Mail', defaultValue: 'demo@stand-in.invalid' }),
    h('input', { name: 'password', 'aria-label': 'Password', defaultValue: 'stand-in' }),
    h('button', { type: 'submit' }, 'Sign in'),
  );
}

function App({ path }) {
  const flows = usePolled(async () => (await query('{ flows { id title status } }'))?.flows, 'all');
  const flowId = Number(path.match(/^\/flows\/(\d+)$/)?.[1]);
  const flow = flows?.find(({ id }) => id === flowId);
  const pageName = flow ? `Flow #${flow.id} — ${flow.title}` : 'Flows';
  if (version.namesPages) document.title = `${pageName} — PentAGI`;
  const page = flow ? h(FlowPage, { key: flowId, flow }) : h(FlowList, { flows: flows ?? [] });
  return [h(Sidebar, { flows: flows ?? [] }), h('main', {}, page)];
}

function switchTheme() {
  const root = document.documentElement;
  root.className = root.className === 'dark' ? 'light' : 'dark';
}

function draw() {
  const path = location.pathname;
  render(path === '/login' ? h(Login) : h(App, { path }), document.querySelector('#root'));
}

const prefersDark = matchMedia('(prefers-color-scheme: dark)').matches;
document.documentElement.className = prefersDark ? 'dark' : 'light';
if ((await request('/info')).data.type === 'guest') history.replaceState(null, '', '/login');
addEventListener('navigated', draw);
addEventListener('popstate', draw);
draw();
