/** Makes a queue that runs tasks one after another, whether or not the earlier ones fail. */
export function takingTurns() {
  let last: Promise<unknown> = Promise.resolve();
  return <Result>(task: () => Promise<Result>) => {
    const done = last.then(task);
    last = done.catch(() => {});
    return done;
  };
}
