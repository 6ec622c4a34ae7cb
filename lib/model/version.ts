import type { Cause, Failure } from './failure';
import type { SessionView } from './views';

/** An app's version that is newer than any that Unstick was tested with. */
export interface UntestedVersion {
  found: string;
  newestTested: string;
}

/** `v2.1.0-ab12` is 2.1.0, and a build's name such as `local` has no numbers. */
const numbersOf = (version: string) =>
  /^v?(\d+(?:\.\d+)+)/.exec(version)?.[1]?.split('.').map(Number) ?? [];

/** Only as many numbers count as `tested` has, so that `2.3` stands for every 2.3.x. */
export function isNewer(version: string, tested: string) {
  const numbers = numbersOf(version);
  const gaps = numbersOf(tested).map((number, at) => (numbers[at] ?? 0) - number);
  return (gaps.find((gap) => gap !== 0) ?? 0) > 0;
}

/** The other causes lie with the network or the login. */
const causesOfChange: Cause[] = ['not-understood', 'refused', 'server-error', 'internal'];
const gatewayStatuses = [502, 503, 504];

const mayComeFromChange = (failure: Failure | undefined) =>
  failure &&
  causesOfChange.includes(failure.cause) &&
  !gatewayStatuses.includes(failure.status ?? 0);

/** Whether a reading or an action has failed in a way that a change in the app could explain. */
export function mayBeVersionFault(failure: Failure | undefined, session?: SessionView) {
  const { receipt } = session ?? {};
  const steps = receipt?.outcome === 'settled' ? [] : (receipt?.steps ?? []);
  const failures = [failure, session?.failure, receipt?.failure, ...steps.map((it) => it.failure)];
  return receipt?.outcome === 'still-running' || failures.some(mayComeFromChange);
}
