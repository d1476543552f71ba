// A connection is tried out under an id of its own, so that a set-up that fails
// cannot harm the saved one.

import type { Connection } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { engine } from "../state/engine";
import { recall, remember } from "../state/local";

export function isTrial(id: string): boolean {
  return /^trial-[0-9a-f-]{36}$/.test(id);
}

/** Runs `work` with a short-lived copy of the connection, whose URL the engine has tidied. */
export function withTrial<T>(connection: Connection, key: string, work: (trial: Connection) => Promise<T>): Promise<T> {
  const id = `trial-${crypto.randomUUID()}`;
  return navigator.locks.request(id, async () => {
    remember(id, true);
    const trial = await engine.call("connections.put", { ...connection, id });
    try {
      if (key) await engine.call("keys.put", { connection: id, key });
      return await work(trial);
    } finally {
      await discard(id);
    }
  });
}

/** Removes the trials, and so the keys, that a panel left behind when it was closed. */
export function sweepTrials(connections: Connection[]): void {
  for (const { id } of connections) {
    // On a host, another device may be trying one, and its lock cannot be seen from here.
    if (!isTrial(id) || !(inExtension || recall(id))) continue;
    void navigator.locks.request(id, { ifAvailable: true }, (free) => free && discard(id));
  }
}

async function discard(connection: string): Promise<void> {
  // The next sweep tries again.
  await engine.call("connections.delete", { connection }).then(
    () => remember(connection, undefined),
    () => {},
  );
}
