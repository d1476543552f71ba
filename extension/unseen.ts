// The names by which the service worker and the panels agree on what the user has not seen.

/** A Web Lock that each panel holds while the user can see the thread in it. */
export const viewingLock = (thread: string) => `viewing.${thread}`;

export const unseenPrefix = "unseen.";

/** In session storage from a turn's unseen end until the thread is looked at. */
export const unseenKey = (thread: string) => unseenPrefix + thread;

/** A notification's id starts with its thread's. */
export const endingId = (thread: string) => `${thread}.ended`;
