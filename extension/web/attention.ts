import type { Ending } from "../../wasm/embed/api.gen";
import { engine } from "../panel/state/engine";
import { leading } from "./host";
import { MissedEndings } from "./missed";
import { isViewed, showEnding } from "./notice";
import { notifying } from "./notifications";
import { setUnseen } from "./unseen";

/** Has one tab at a time tell the user of the turns that end, or ask, out of sight. */
export function watchTurns(): void {
  void navigator.locks.request("attention", () => {
    const missed = new MissedEndings();
    const look = async () => {
      const { threads } = await engine.call("threads.list", {});
      for (const ending of missed.find(threads)) tell(ending).catch(console.warn);
    };
    engine.onEvent(({ state, ending }) => {
      if (state) missed.heard(state);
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
