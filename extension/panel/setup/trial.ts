// A connection is tried out under an id of its own, so that a set-up that fails
// cannot harm the saved one.

import type { Connection } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";

const prefix = "trial-";
const abandonedMilliseconds = 15 * 60_000;

export function isTrial(id: string): boolean {
  return /^trial-\d{13}$/.test(id);
}

/** Runs `work` with the id of a short-lived copy of the connection. */
export async function withTrial<T>(
  connection: Omit<Connection, "id">,
  key: string,
  work: (id: string) => Promise<T>,
): Promise<T> {
  const id = `${prefix}${Date.now()}`;
  await engine.call("connections.put", { ...connection, id });
  try {
    if (key) await engine.call("keys.put", { connection: id, key });
    return await work(id);
  } finally {
    await discard(id);
  }
}

/** Removes the trials, and so the keys, that a panel left behind when it was closed. */
export function sweepTrials(connections: Connection[]): void {
  for (const { id } of connections) {
    const age = Date.now() - Number(id.slice(prefix.length));
    if (isTrial(id) && age > abandonedMilliseconds) void discard(id);
  }
}

async function discard(connection: string): Promise<void> {
  // The next sweep tries again.
  await engine.call("connections.delete", { connection }).catch(() => {});
}
