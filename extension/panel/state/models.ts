import { computed } from "@preact/signals";
import type { ModelRef } from "../../../wasm/embed/api.gen";
import { engine } from "./engine";
import { recall, remember } from "./local";
import { connections, settings, threads } from "./overview";

export interface ModelChoice extends ModelRef {
  /** 0 leaves it to the engine. */
  contextTokens: number;
}

/** What a new thread starts with, if its connection still exists. */
export const defaultModel = computed<ModelChoice | undefined>(() => {
  const model = settings.value?.defaultModel;
  if (!model || !connections.value.some(({ id }) => id === model.connection)) return undefined;
  return { ...model, contextTokens: recall<number>(contextKey(model)) ?? 0 };
});

export async function setDefaultModel({ contextTokens, ...model }: ModelChoice): Promise<void> {
  remember(contextKey(model), contextTokens || undefined);
  settings.value = await engine.call("settings.set", { defaultModel: model });
}

function contextKey({ connection, model }: ModelRef): string {
  return `context:${connection}:${model}`;
}

/** A model that the connection is known to have been used with. */
export function modelFor(connection: string): string | undefined {
  const uses = [settings.value?.defaultModel, ...threads.value];
  return uses.find((use) => use?.connection === connection)?.model;
}
