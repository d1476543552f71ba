import type { Ending, ThreadSummary } from "../../wasm/embed/api.gen";
import { needsUser } from "../panel/tasks/family";

/**
 * Finds the turns that ended while no event was heard. The engine marks an ending only on its event, so this
 * judges from the list: it knows no reply, and takes a saved script's run for a turn like any other.
 */
export class MissedEndings {
  readonly #running = new Set<string>();

  /** Takes a state that an event has brought, with the engine's own word on its ending. */
  heard({ id, status }: ThreadSummary): void {
    if (status === "running") this.#running.add(id);
    else this.#running.delete(id);
  }

  /** Takes the list after a gap in the events. */
  find(threads: ThreadSummary[]): Ending[] {
    return threads.flatMap((thread) => {
      const { id, title, status, parent } = thread;
      const wasRunning = this.#running.has(id);
      this.heard(thread);
      if (!wasRunning || status === "running" || status === "moved" || (parent && !needsUser(thread))) return [];
      return { thread: id, title, status, text: "" };
    });
  }
}
