// What every screen needs: the settings, the connections and the list of threads.

import { batch, computed, signal } from "@preact/signals";
import type { ApiEvent, Connection, Settings, ThreadSummary } from "../../../wasm/embed/api.gen";
import { isTrial, sweepTrials } from "../setup/trial";
import { forgetDrafts } from "./draft";
import { engine, engineTrouble, messageOf } from "./engine";
import { recall, remember } from "./local";
import { Mirror } from "./mirror";

const patienceMilliseconds = 20_000;
const connectedKey = "connected";
const firstRead = Promise.withResolvers<void>();

/** Settles when the engine has first answered. */
export const started = firstRead.promise;

/** Undefined until the engine has answered. */
export const settings = signal<Settings>();
export const connections = signal<Connection[]>([]);
/** The ids of the connections that have a key. */
export const keyed = signal<ReadonlySet<string>>(new Set());
export const threads = signal<ThreadSummary[]>([]);

/** Whether there is a connection. Until the engine answers, whether there was one last time. */
export const connected = computed(() => (settings.value ? connections.value.length > 0 : recall(connectedKey)));

const mirror = new Mirror<ApiEvent>({
  async read() {
    const [current, saved, { keys }, listed] = await Promise.all([
      engine.call("settings.get", {}),
      engine.call("connections.list", {}),
      engine.call("keys.list", {}),
      engine.call("threads.list", {}),
    ]);
    sweepTrials(saved.connections);
    return () =>
      batch(() => {
        settings.value = current;
        connections.value = saved.connections.filter(({ id }) => !isTrial(id));
        keyed.value = new Set(keys.map((key) => key.connection));
        threads.value = listed.threads;
        engineTrouble.value = undefined;
        remember(connectedKey, connected.value);
        firstRead.resolve();
      });
  },
  apply(event) {
    if (event.type === "connections") void mirror.refresh();
    if (event.settings) settings.value = event.settings;
    if (event.state) threads.value = [event.state, ...without(event.thread)].sort(listOrder);
    if (event.type === "deleted" && event.thread) {
      threads.value = without(event.thread);
      forgetDrafts(event.thread);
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

function listOrder(a: ThreadSummary, b: ThreadSummary): number {
  return Number(b.pinned ?? false) - Number(a.pinned ?? false) || b.updated - a.updated;
}
