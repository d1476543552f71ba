// Waits on a page's own signals: loads, requests, changes to the DOM and short animations.
import type { Run } from "./call";
import type { Session } from "./debugger";
import type { Navigations } from "./navigation";
import { ErrorPage, PageScript } from "./script";
import type { Tab } from "./tabs";

const POLL_MS = 25;
const QUIET_MS = 100;
/** Some pages never stop changing or asking, so each kind of signal is heeded only for so long. */
const CHANGES_MS = 1500;
const REQUESTS_MS = 5000;
const RESERVE_MS = 3000;

/** Resolves once the tab has been quiet for a moment. False if it is still loading. */
export async function settle(run: Run, tab: Tab, navigations: Navigations, session?: Session): Promise<boolean> {
  const script = new PageScript(run, tab);
  const load = navigations.of(tab.id);
  let began = Date.now();
  let answered = began;
  let stirred = began;
  let mutations = -1;
  while (Date.now() < run.deadline - RESERVE_MS) {
    if (load.started) {
      load.started = false;
      if (!(await navigations.finished(run, tab))) return false;
      session?.requests.clear();
      began = answered = stirred = Date.now();
    }
    const pulse = await script.ask("pulse").catch((error) => {
      if (!(error instanceof ErrorPage)) throw error;
    });
    const now = Date.now();
    if (session?.requests.size && now < began + REQUESTS_MS) answered = stirred = now;
    if (pulse && (pulse.busy || pulse.mutations !== mutations) && now < answered + CHANGES_MS) stirred = now;
    mutations = pulse?.mutations ?? -1;
    if (now >= stirred + QUIET_MS && !load.started) break;
    await run.sleep(POLL_MS);
  }
  return true;
}
