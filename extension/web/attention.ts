import { watchEndings } from "../offscreen/endings";
import { engine } from "../panel/state/engine";
import { leading } from "./host";
import { isViewed, showEnding } from "./notice";
import { notifying } from "./notifications";
import { setUnseen } from "./unseen";

/** Has one tab at a time tell the user of the turns that end, or ask, out of sight. */
export function watchTurns(): void {
  void navigator.locks.request("attention", () => {
    const watch = watchEndings(async (ending) => {
      if (await isViewed(ending.thread)) return;
      setUnseen(ending.thread, true);
      if (notifying() === "open") await showEnding(await navigator.serviceWorker.ready, ending);
    });
    // A turn may have begun or ended while no event was heard.
    const look = async () => {
      for (const state of (await engine.call("threads.list", {})).threads) watch({ thread: state.id, state });
    };
    engine.onEvent(watch);
    engine.onReset(() => look().catch(console.warn));
    look().catch(console.warn);
    leading.resolve();
    return new Promise(() => {});
  });
}
