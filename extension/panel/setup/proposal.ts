import type { Connection, Model } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { defaultModel, type ModelChoice, setDefaultModel } from "../state/models";
import { connections, keyed, refreshOverview } from "../state/overview";
import { withTrial } from "./trial";

/** A connection as the form has it, not yet saved. */
export interface Proposal {
  connection: Connection;
  /** Empty keeps the saved key, as long as the address stays. */
  key: string;
  /** The connection that it replaces. */
  saved: Connection | undefined;
}

export function keepsAddress({ connection, saved }: Proposal): boolean {
  return saved?.baseUrl === connection.baseUrl.replace(/\/+$/, "");
}

export function listModels(proposal: Proposal): Promise<Model[]> {
  return tryOut(proposal, async (connection) => {
    const { models } = await engine.call("models.list", { connection });
    return models;
  });
}

/** Saves the connection, but only once the model has answered through it. */
export async function testAndSave(proposal: Proposal, model: Model): Promise<ModelChoice> {
  await tryOut(proposal, (connection) => engine.call("connections.test", { connection, model: model.id }));
  const { key, saved } = proposal;
  const connection = saved?.id ?? unusedId(proposal.connection.id);
  const becomesDefault = !defaultModel.value || defaultModel.value.connection === connection;
  const unchanged = becomesDefault && defaultModel.value?.model === model.id;
  await engine.call("connections.put", { ...proposal.connection, id: connection });
  if (key) {
    await engine.call("keys.put", { connection, key });
  } else if (keyed.value.has(connection) && !keepsAddress(proposal)) {
    await engine.call("keys.delete", { connection });
  }
  const choice = { connection, model: model.id, contextTokens: model.contextTokens ?? 0 };
  if (becomesDefault && !unchanged) await setDefaultModel(choice);
  await refreshOverview();
  return choice;
}

function tryOut<T>(proposal: Proposal, work: (connection: string) => Promise<T>): Promise<T> {
  const { connection, key, saved } = proposal;
  return saved && !key && keepsAddress(proposal) ? work(saved.id) : withTrial(connection, key, work);
}

function unusedId(base: string): string {
  const taken = new Set(connections.value.map(({ id }) => id));
  let id = base;
  for (let number = 2; taken.has(id); number++) id = `${base}-${number}`;
  return id;
}
