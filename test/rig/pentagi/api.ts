import { randomUUID } from 'node:crypto';
import { answerGraphql } from './graphql.ts';
import { createResolvers } from './resolvers.ts';
import { failure, restRoute, success } from './rest.ts';

export const ACCOUNT = { mail: 'demo@stand-in.invalid', password: 'stand-in' };

/** Everything under /api/v1: takes a parsed request, and gives `{status, body, headers}`. */
export function createApi(world) {
  const resolvers = createResolvers(world);

  function logIn({ mail, password }) {
    if (mail !== ACCOUNT.mail || password !== ACCOUNT.password) {
      return failure(401, 'Auth.InvalidCredentials', 'invalid login or password');
    }
    const token = randomUUID();
    world.logins.add(token);
    const cookie = `auth=${token}; Path=/api/v1; Max-Age=14400; HttpOnly; Secure; SameSite=Lax`;
    return { ...success({}), headers: { 'set-cookie': cookie } };
  }

  return ({ method, path, query, body, cookie = '' }) => {
    const signedIn = world.logins.has(cookie.match(/(?:^|; )auth=([^;]+)/)?.[1]);
    if (path === '/auth/login') return logIn(body);
    if (path === '/info') {
      const privileges = signedIn ? [...world.privileges] : [];
      return success({ type: signedIn ? 'user' : 'guest', privileges });
    }
    const route =
      path === '/graphql'
        ? () => answerGraphql(world, resolvers, method, body ?? Object.fromEntries(query))
        : restRoute(world, method, path);
    if (!route) return { status: 301, headers: { location: '/' } };
    return signedIn ? route({ query, body }) : failure(403, 'AuthRequired', 'auth required');
  };
}
