// Attaches chrome.debugger to a tab for an action, and lets go when it is idle.
import { failure, Halt, type Run } from "./call";
import { forgetLog } from "./log";
import { type Dialog, type Heard, Session } from "./session";
import { Stored, withNewest } from "./stored";
import type { Tab } from "./tabs";

/** Long enough for a model's next call, so that the bar does not come and go. */
const IDLE_MS = 20_000;
const AFTER_TURN_MS = 1000;
const RECORDING_MS = 5 * 60_000;

interface Hold {
  session: Session;
  thread: string;
  timer?: ReturnType<typeof setTimeout>;
  /** Until then, the tab's log is wanted. */
  recordsUntil: number;
}

const holds = new Map<number, Hold>();
let released: Promise<unknown> = Promise.resolve();

/** The tabs whose debugging bar the user has closed. */
export const closedBars = new Stored<number[]>("session", "pages.closedBars", []);

/** Starts listening, and lets go of the tabs that a stopped service worker left attached. */
export function releaseLeftovers(): void {
  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params) => {
    holds.get(tabId)?.session.hear({ method, params, from: sessionId } as Heard);
  });
  chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
    const hold = holds.get(tabId);
    holds.delete(tabId);
    clearTimeout(hold?.timer);
    const byUser = reason === "canceled_by_user";
    if (byUser) void closedBars.update((ids) => withNewest(ids, tabId, 1000));
    const why = byUser ? "the user closed the debugging bar" : "it was closed, or the debugger was detached";
    hold?.session.user?.end(failure(`Bobbin lost control of the tab: ${why}.`));
  });
  chrome.tabs.onRemoved.addListener(forgetLog);
  released = chrome.debugger.getTargets().then((targets) => {
    return Promise.allSettled(
      targets.map(({ attached, tabId }) => attached && tabId && chrome.debugger.detach({ tabId })),
    );
  });
}

export function openDialog(tab: Tab): Dialog | undefined {
  return holds.get(tab.id)?.session.dialog;
}

export function wasAlerted(tab: Tab): boolean {
  return holds.get(tab.id)?.session.alerted ?? false;
}

/** Runs work with the debugger attached, as a part of the call that a dialog ends. The caller holds the tab. */
export async function withDebugger<T>(
  call: Run,
  tab: Tab,
  work: (session: Session, run: Run) => Promise<T>,
): Promise<T> {
  const attached = holds.get(tab.id);
  const hold = attached ?? { session: new Session(tab.id), thread: "", recordsUntil: 0 };
  const [{ session }, run] = [hold, call.part()];
  clearTimeout(hold.timer);
  holds.set(tab.id, hold);
  hold.thread = run.call.thread;
  Object.assign(session, { user: run, requested: 0, refusal: undefined });
  session.requests.clear();
  try {
    if (!attached) await attach(run, tab, session);
    return await work(session, run);
  } finally {
    session.user = session.onEvent = undefined;
    releaseAfter(hold, IDLE_MS);
  }
}

/** Keeps the debugger on the tab for some minutes. The caller has it attached. */
export function keepRecording(tab: Tab): void {
  const hold = holds.get(tab.id);
  if (hold) hold.recordsUntil = Date.now() + RECORDING_MS;
}

/** Lets go of a thread's tabs, once its turn has ended or waits. */
export function releaseThread(thread: string): void {
  for (const hold of holds.values())
    if (hold.thread === thread && !hold.session.user) releaseAfter(hold, AFTER_TURN_MS);
}

function releaseAfter(hold: Hold, milliseconds: number): void {
  clearTimeout(hold.timer);
  hold.timer = setTimeout(() => {
    if (holds.get(hold.session.tabId) !== hold) return;
    // Only the connection that saw a dialog open can answer it.
    if (hold.session.dialog || Date.now() < hold.recordsUntil) releaseAfter(hold, IDLE_MS);
    else detach(hold.session.tabId);
  }, milliseconds);
}

async function attach(run: Run, tab: Tab, session: Session): Promise<void> {
  try {
    await run.step(() => released);
    await run.step(() => {
      const attaching = chrome.debugger.attach({ tabId: tab.id }, "1.3");
      released = attaching.catch(() => {});
      return attaching;
    });
    await run.step(() => session.prepare());
  } catch (error) {
    detach(tab.id);
    throw error instanceof Halt
      ? error
      : failure(`The browser does not let Bobbin control tab ${tab.number} (${error}).`);
  }
}

export function detach(tabId: number): void {
  if (holds.delete(tabId)) released = released.then(() => chrome.debugger.detach({ tabId })).catch(() => {});
}
