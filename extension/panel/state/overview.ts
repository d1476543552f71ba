// What every screen needs: the settings, the connections, the list of threads and the like.

import { batch, computed, signal } from "@preact/signals";
import type {
  ApiEvent,
  Connection,
  Preset,
  Prompt,
  Pull,
  Settings,
  ThreadSummary,
  Vault,
} from "../../../wasm/embed/api.gen";
import { forgetUnsaved } from "../files/unsaved";
import { forgetEnding } from "../host";
import { isTrial, sweepTrials } from "../setup/trial";
import { familiesOf } from "../tasks/family";
import { forgetDrafts } from "./draft";
import { engine, engineTrouble, messageOf } from "./engine";
import { Mirror } from "./mirror";
import { forgetPrompts } from "./prompt-history";

const patienceMilliseconds = 20_000;
const firstRead = Promise.withResolvers<void>();

/** Settles when the engine has first answered. */
export const started = firstRead.promise;

/** Undefined until the engine has answered. */
export const settings = signal<Settings>();
export const connections = signal<Connection[]>([]);
/** The ids of the connections that have a key. */
export const keyed = signal<ReadonlySet<string>>(new Set());
export const threads = signal<ThreadSummary[]>([]);
export const families = computed(() => familiesOf(threads.value));
export const presets = signal<Preset[]>([]);
export const prompts = signal<Prompt[]>([]);
export const pulls = signal<Pull[]>([]);
/** A new value each time that the state or a key changes. */
export const vault = signal<Vault>();

const mirror = new Mirror<ApiEvent>({
  async read() {
    const [current, saved, { keys }, listed, known, written, pulled, guard] = await Promise.all([
      engine.call("settings.get", {}),
      engine.call("connections.list", {}),
      engine.call("keys.list", {}),
      engine.call("threads.list", {}),
      engine.call("presets.list", {}),
      engine.call("prompts.list", {}),
      engine.call("pulls.list", {}),
      engine.call("vault.status", {}),
    ]);
    sweepTrials(saved.connections);
    return () =>
      batch(() => {
        settings.value = current;
        connections.value = saved.connections.filter(({ id }) => !isTrial(id));
        keyed.value = new Set(keys.map((key) => key.connection));
        threads.value = listed.threads;
        presets.value = known.presets;
        prompts.value = written.prompts;
        pulls.value = pulled.pulls;
        if (guard.state !== vault.value?.state) vault.value = guard;
        engineTrouble.value = undefined;
        firstRead.resolve();
      });
  },
  apply(event) {
    if (["connections", "prompts", "vault"].includes(event.type)) void mirror.refresh();
    if (event.move?.step === "done" || event.move?.step === "rolledBack") void mirror.refresh();
    if (event.vault) vault.value = event.vault;
    if (event.pull) pulls.value = withPull(event.pull);
    if (event.settings) settings.value = event.settings;
    if (event.state) threads.value = [event.state, ...without(event.thread)].sort(listOrder);
    if (event.type === "deleted" && event.thread) {
      threads.value = without(event.thread);
      forgetDrafts(event.thread);
      forgetPrompts(event.thread);
      forgetUnsaved(event.thread);
      forgetEnding(event.thread);
    }
  },
  fail(error) {
    engineTrouble.value = messageOf(error);
  },
});

export function refreshOverview(): Promise<void> {
  return mirror.refresh();
}

export function followOverview(): void {
  engine.onEvent((event) => mirror.push(event));
  engine.onReset(refreshOverview);
  void refreshOverview();
  setTimeout(() => {
    if (!settings.value) engineTrouble.value ??= "It has not answered for 20 seconds.";
  }, patienceMilliseconds);
}

export function connectionName(connection: Connection): string {
  return connection.name || connection.id;
}

export function titleOf(thread: { title: string }): string {
  return thread.title || "Untitled thread";
}

function without(id: string | undefined): ThreadSummary[] {
  return threads.value.filter((thread) => thread.id !== id);
}

function withPull(pull: Pull): Pull[] {
  const at = pulls.value.findIndex((it) => it.connection === pull.connection && it.model === pull.model);
  return at < 0 ? [...pulls.value, pull] : pulls.value.with(at, pull);
}

function listOrder(a: ThreadSummary, b: ThreadSummary): number {
  return Number(b.pinned ?? false) - Number(a.pinned ?? false) || b.updated - a.updated;
}
