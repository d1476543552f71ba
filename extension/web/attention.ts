import type { Ending, ThreadSummary } from "../../wasm/embed/api.gen";
import { engine } from "../panel/state/engine";
import { needsUser } from "../panel/tasks/family";
import { leading } from "./host";
import { isViewed, showEnding } from "./notice";
import { notifying } from "./notifications";
import { setUnseen } from "./unseen";

/** Has one tab at a time tell the user of the turns that end, or ask, out of sight. */
export function watchTurns(): void {
  void navigator.locks.request("attention", () => {
    const running = new Set<string>();
    const note = ({ id, status }: ThreadSummary) => (status === "running" ? running.add(id) : running.delete(id));
    // A turn may have begun or ended while no event was heard. What it said is then not known.
    const look = async () => {
      for (const state of (await engine.call("threads.list", {})).threads) {
        const { id, title, status, parent } = state;
        const ended = running.has(id) && status !== "running" && status !== "moved";
        if (ended && (!parent || needsUser(state))) tell({ thread: id, title, status, text: "" }).catch(console.warn);
        note(state);
      }
    };
    engine.onEvent(({ state, ending }) => {
      if (state) note(state);
      if (ending) tell(ending).catch(console.warn);
    });
    engine.onReset(() => look().catch(console.warn));
    look().catch(console.warn);
    leading.resolve();
    return new Promise(() => {});
  });
}

async function tell(ending: Ending): Promise<void> {
  if (await isViewed(ending.thread)) return;
  setUnseen(ending.thread, true);
  if (notifying() === "open") await showEnding(await navigator.serviceWorker.ready, ending);
}
