// Waits on a page's own signals: loads, requests, changes to the DOM and short animations.
import type { Navigations } from "./navigation";
import { Declined, PageScript } from "./script";
import type { Session } from "./session";
import { Blocked } from "./sites";

const POLL_MS = 12;
/** How long a page must be still, once it has answered. */
export const QUIET_MS = { action: 35, load: 100 };
/** How long it is given to answer at all. */
const FIRST_SIGN_MS = 150;
/** Some pages never stop changing or asking, so each kind of signal is heeded only for so long. */
const CHANGES_MS = 1500;
const REQUESTS_MS = 5000;
/** A page in the background gets its timers a second late, and to read it blank is of no use. */
const BLANK_MS = 5000;
const RESERVE_MS = 3000;

/** Resolves once the tab, and the frame of `script`, have been quiet for a moment. False if it is still loading. */
export async function settle(
  { run, tab, frame }: PageScript,
  navigations: Navigations,
  session?: Session,
  quiet = QUIET_MS.action,
): Promise<boolean> {
  const scripts = [...new Set([0, frame])].map((each) => new PageScript(run, tab, each));
  const load = navigations.of(tab.id);
  let began = Date.now();
  let [answered, stirred, stirs, quietMs] = [began, began, 0, quiet];
  // After input, the browser holds a page's other tasks back until it has drawn a frame.
  if (session) await Promise.all(scripts.map((script) => script.ask("nextFrame").catch(unlessUnreadable)));
  while (Date.now() < run.deadline - RESERVE_MS) {
    if (load.started) {
      load.started = false;
      if (!(await navigations.finished(run, tab))) return false;
      session?.requests.clear();
      began = answered = stirred = Date.now();
      quietMs = QUIET_MS.load;
    }
    const pulses = await Promise.all(scripts.map((script) => script.ask("pulse").catch(unlessUnreadable)));
    const [now, count] = [Date.now(), pulses.reduce((sum, pulse) => sum + (pulse?.stirs ?? 0), 0)];
    if (session?.requests.size && now < began + REQUESTS_MS) answered = stirred = now;
    const blank = pulses.some((pulse) => pulse?.blank);
    if ((count !== stirs || blank || pulses.some((pulse) => pulse?.busy)) && now < answered + CHANGES_MS) stirred = now;
    if (blank && quietMs === QUIET_MS.load && now < began + BLANK_MS) stirred = now;
    stirs = count;
    const signed = stirs > 0 || session?.requested || quietMs === QUIET_MS.load || now >= began + FIRST_SIGN_MS;
    if (signed && now >= stirred + quietMs && !load.started) break;
    await run.sleep(POLL_MS);
  }
  return true;
}

function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof Declined || error instanceof Blocked)) throw error;
}
