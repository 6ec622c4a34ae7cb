import { useEffect, useState } from 'preact/hooks';

export const version = JSON.parse(document.querySelector('meta[name="stand-in"]').content);

/** The header lets tests count the extension's requests apart from the page's. */
export async function request(path, body) {
  const response = await fetch(`/api/v1${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', 'x-stand-in-page': '1' },
    body: body && JSON.stringify(body),
  });
  return response.json();
}

export async function mutate(operation) {
  const { errors } = await request('/graphql', operation);
  if (errors) throw new Error(errors[0].message);
}

export const query = async (text) =>
  (await request(`/graphql?${new URLSearchParams({ query: text })}`)).data;

/** Polls where the real page has subscriptions, and keeps the last good response as it does. */
export function usePolled(read, key) {
  const [latest, setLatest] = useState();
  useEffect(() => {
    let current = true;
    const poll = async () => {
      const value = await read().catch(() => undefined);
      if (value && current) setLatest({ key, value });
    };
    const timer = setInterval(poll, 700);
    poll();
    return () => {
      current = false;
      clearInterval(timer);
    };
  }, [key]);
  return latest?.key === key ? latest.value : undefined;
}

export function navigate(path) {
  history.pushState(null, '', path);
  dispatchEvent(new Event('navigated'));
}
