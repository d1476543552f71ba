// Runs each attempt at most once, for the newest owner of its thread, within the time limit.
import { limits } from "../../../wasm/embed/api.gen";
import type { SitePassword } from "../../vault/passwords";
import { act } from "./act";
import { type AppCall, failure, Halt, type Report, Run } from "./call";
import { handOver } from "./handover";
import { manageTabs } from "./manage-tabs";
import { open } from "./open";
import { withoutPasswords } from "./passwords";
import { read } from "./read";
import { screenshot } from "./screenshot";
import { search } from "./search";
import { DialogOpened } from "./session";
import { readSettings } from "./settings";
import { showLog } from "./show-log";
import { Stored, withNewest } from "./stored";

const ATTEMPTS_KEPT = 1000;
const THREADS_KEPT = 500;
/** Leaves time for the report to reach the engine within the limit. */
const CALL_MS = limits.pageSeconds * 1000 - 1000;
/** A later step of a call starts only if this much of the call's time is left. */
const STEP_MS = 8000;

const attempts = new Stored<string[]>("session", "pages.attempts", []);
const epochs = new Stored<{ thread: string; epoch: number }[]>("session", "pages.epochs", []);
const running = new Map<Run, Promise<Report>>();
/** The last thing that each thread did, if it went well. A question leaves none, so the wait does not count. */
const succeeded = new Map<string, Run>();

/** The engine has checked the arguments. */
const tools = new Map<string, (run: Run, args: never) => Promise<Report>>([
  ["page_open", open],
  ["page_read", read],
  ["page_act", act],
  ["page_tabs", manageTabs],
  ["page_screenshot", screenshot],
  ["page_log", showLog],
  ["page_handover", handOver],
  ["web_search", search],
]);

export function runOnce(call: AppCall, passwords: SitePassword[]): Promise<Report> {
  const run = new Run(call, passwords, deadlineOf(call));
  const timer = setTimeout(
    () => run.end(failure(`The page took more than ${limits.pageSeconds} seconds.`)),
    Math.max(run.deadline - Date.now(), STEP_MS),
  );
  const report = perform(run)
    .catch((error) => reportOf(run, error))
    .then((result) => withoutPasswords(run, result))
    .finally(() => {
      clearTimeout(timer);
      running.delete(run);
    });
  running.set(run, report);
  return report;
}

/** The steps of one page_act share its time. */
function deadlineOf({ thread, epoch, args }: AppCall): number {
  const last = succeeded.get(thread);
  succeeded.delete(thread);
  const continues = (args as { continues?: boolean } | undefined)?.continues;
  return continues && last?.call.epoch === epoch ? last.deadline : Date.now() + CALL_MS;
}

async function perform(run: Run): Promise<Report> {
  const { thread, attempt, epoch, name, args } = run.call;
  const tool = tools.get(name);
  if (!tool) return { outcome: "error", text: `This browser has no tool named ${JSON.stringify(name)}.` };
  if (!(await noteAttempt(thread, attempt))) {
    return { outcome: "unknown", text: "This attempt was started or cancelled before, so it was not run again." };
  }
  if (!(await raiseEpoch(thread, epoch))) {
    return { outcome: "error", text: "The thread has a newer owner, so nothing was done." };
  }
  if (Date.now() > run.deadline - STEP_MS) {
    const text = `Not started, as the call's ${limits.pageSeconds} seconds were nearly over. Send the rest in a new call.`;
    return { outcome: "error", text };
  }
  const report = await tool(run, args as never);
  if (report.outcome === "ok") succeeded.set(thread, run);
  if ((!report.page && !report.file) || (await readSettings(run).catch(() => undefined))?.pageRead) return report;
  const done = run.progress.inputSent ? "The input was sent, but page" : "Page";
  return { outcome: "error", text: `${done} reading was no longer on, so the result is withheld.` };
}

function reportOf(run: Run, error: unknown): Report {
  if (error instanceof DialogOpened)
    return { outcome: "error", text: `${error.message} Answer it with the step "dialog".` };
  const report: Report =
    error instanceof Halt ? error.report : { outcome: "error", text: `The browser refused (${error}).` };
  if (!run.progress.inputSent) return report;
  return {
    outcome: report.outcome === "stopped" ? "stopped" : "unknown",
    text: `${report.text} The input may have reached the page. Read the page before you try again.`,
  };
}

/** False if the attempt had been noted already. */
async function noteAttempt(thread: string, attempt: string): Promise<boolean> {
  const key = `${thread} ${attempt}`;
  let fresh = false;
  await attempts.update((keys) => {
    fresh = !keys.includes(key);
    return fresh ? withNewest(keys, key, ATTEMPTS_KEPT) : keys;
  });
  return fresh;
}

/** Ends the work of older epochs. False if a newer one is known. */
async function raiseEpoch(thread: string, epoch: number): Promise<boolean> {
  let newest = true;
  await epochs.update((list) => {
    const known = list.find((entry) => entry.thread === thread)?.epoch ?? -1;
    newest = epoch >= known;
    return epoch > known ? withNewest(list, { thread, epoch }, THREADS_KEPT, (old) => old.thread === thread) : list;
  });
  await endRuns((call) => call.thread === thread && call.epoch < epoch);
  return newest;
}

async function endRuns(matches: (call: AppCall) => boolean): Promise<void> {
  const ending = [...running].filter(([run]) => matches(run.call));
  for (const [run] of ending) run.end(new Halt({ outcome: "stopped", text: "The call was stopped." }));
  await Promise.all(ending.map(([, report]) => report));
}

/** Ends an attempt, also one whose call has not arrived yet. */
export async function cancel(thread: string, attempt: string): Promise<void> {
  await Promise.all([
    endRuns((call) => call.thread === thread && call.attempt === attempt),
    noteAttempt(thread, attempt),
  ]);
}

/** Resolves once no work of an older epoch can act any more. */
export async function fence(thread: string, epoch: number): Promise<void> {
  await raiseEpoch(thread, epoch);
}
