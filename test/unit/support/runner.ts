/** What `runPlan` needs to carry out a request on a connection, with no watcher. */
export function runnerDeps(connection, request) {
  const read = () => connection.read(request.sessionId);
  return {
    read,
    plan: (session, stepRecord) =>
      connection.plans[request.action]({
        request,
        session,
        actor: session.actors.find(({ id }) => id === request.actorId),
        stepRecord,
        reread: read,
      }),
    fallback() {},
    async save() {},
    roundTripMs: () => 0,
    signal: new AbortController().signal,
  };
}
