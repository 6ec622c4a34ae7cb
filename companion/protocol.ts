/** Unstick speaks only to a companion of its own version, so a change to its reports needs a new one. */
export const version = 3;

/** The address under which it answers, as if it were a session: `/api/agent/unstick`. */
export const carrierId = 'unstick';
