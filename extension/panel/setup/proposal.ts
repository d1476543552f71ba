import type { Connection } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { connections, keyed, refreshOverview } from "../state/overview";
import { withTrial } from "./trial";

/** A connection as the form has it, not yet saved. */
export interface Proposal {
  connection: Connection;
  /** Empty keeps the saved key, as long as the origin stays. */
  key: string;
  /** The connection that it replaces. */
  saved?: Connection;
}

export function keepsOrigin({ connection, saved }: Proposal): boolean {
  return saved !== undefined && URL.parse(saved.baseUrl)?.origin === URL.parse(connection.baseUrl)?.origin;
}

/** Fails unless the model answers through the proposal, or without one, unless the server lists its models. */
export async function check(proposal: Proposal, model?: string): Promise<void> {
  const { connection, key, saved } = proposal;
  const ask = ({ id }: Connection): Promise<unknown> =>
    model
      ? engine.call("connections.test", { connection: id, model })
      : engine.call("models.list", { connection: id, limit: 1 });
  if (!saved || key || !keyed.value.has(saved.id) || !keepsOrigin(proposal)) {
    await withTrial(connection, key, ask);
    return;
  }
  // No copy can use the saved key, so the connection itself is tried, and put back if that fails.
  await engine.call("connections.put", connection);
  await ask(connection).catch(async (error) => {
    await engine.call("connections.put", saved);
    throw error;
  });
}

/** Returns the connection's id. */
export async function save(proposal: Proposal): Promise<string> {
  const { key, saved } = proposal;
  const id = saved?.id ?? unusedId(proposal.connection.id);
  await engine.call("connections.put", { ...proposal.connection, id });
  try {
    if (key) await engine.call("keys.put", { connection: id, key });
    else if (keyed.value.has(id) && !keepsOrigin(proposal)) await engine.call("keys.delete", { connection: id });
  } catch (error) {
    await (saved ? engine.call("connections.put", saved) : engine.call("connections.delete", { connection: id }));
    throw error;
  }
  await refreshOverview();
  return id;
}

function unusedId(base: string): string {
  const taken = new Set(connections.value.map(({ id }) => id));
  let id = base;
  for (let number = 2; taken.has(id); number++) id = `${base}-${number}`;
  return id;
}
