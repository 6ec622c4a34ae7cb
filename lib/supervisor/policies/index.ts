import { autoStop } from './auto-stop';
import { budget } from './budget';
import { carryOn } from './carry-on';
import { keepStopped } from './keep-stopped';
import { askedWait, waitOut } from './wait-out';

/** Asked in this order. The first proposal that the cap allows wins. */
export const policies = [keepStopped, budget, askedWait, waitOut, carryOn, autoStop];
