import { computed, signal } from "@preact/signals";
import type { Effort, ModelRef, Preset } from "../../../wasm/embed/api.gen";
import { engine } from "./engine";
import { recall, remember } from "./local";
import { connections, presets, prompts, settings, threads } from "./overview";

export interface ModelChoice extends ModelRef {
  /** Absent for the model's own default. */
  effort?: Effort;
}

const effort = signal(recall<Effort>("effort"));
const prompt = signal(recall<string>("prompt"));
const readyKey = "ready";

/** What a new thread starts with, if its connection still exists. */
export const defaultModel = computed<ModelChoice | undefined>(() => {
  const model = settings.value?.defaultModel;
  if (!model || !connections.value.some(({ id }) => id === model.connection)) return undefined;
  return { ...model, ...(effort.value && { effort: effort.value }) };
});

/** The id of the saved prompt that a new thread starts with, or nothing. */
export const defaultPrompt = computed(() => prompts.value.find(({ id }) => id === prompt.value)?.id ?? "");

/** Whether a thread can be started. Until the engine answers, whether one could last time. */
export const ready = computed(() => Boolean(settings.value ? defaultModel.value : recall(readyKey)));

export function rememberReadiness(): void {
  ready.subscribe((now) => remember(readyKey, now));
}

export async function setDefaultModel({ connection, model, ...choice }: ModelChoice): Promise<void> {
  settings.value = await engine.call("settings.set", { defaultModel: { connection, model } });
  effort.value = choice.effort;
  remember("effort", choice.effort);
}

export function setDefaultPrompt(id: string): void {
  prompt.value = id;
  remember("prompt", id);
}

/** A model that the connection is known to have been used with. */
export function modelFor(connection: string): string | undefined {
  const uses = [settings.value?.defaultModel, ...threads.value];
  return uses.find((use) => use?.connection === connection)?.model;
}

/** The preset that a connection was made from. Its id is the preset's, with a number if that was taken. */
export function presetOf(connection: string): Preset | undefined {
  return presets.value.find(({ id }) => id === connection.replace(/-\d+$/, ""));
}
