import type { Room, View } from "../../page/protocol";
import { quote } from "../../page/text";
import { failure, type Report, type Run } from "./call";
import { withDebugger } from "./debugger";
import { noteWritten, wasGiven } from "./known";
import { loadFailure, Navigations } from "./navigation";
import { type Need, requireLeave, requireSwitches } from "./permission";
import { readingReport } from "./read";
import { PageScript } from "./script";
import type { Session } from "./session";
import { QUIET_MS, settle } from "./settle";
import { addressesIn, originOf, siteOf } from "./sites";
import { adopt, isOwn, isWeb, stateOf, type Tab, tabNumbered, updateThreadTab } from "./tabs";
import { withTab } from "./turns";

const NO_PAGE =
  'That address gave no page to show: it is a download, or an empty answer. The step "download" of page_act saves a file.';

export interface ViewArgs {
  view?: View;
  keep?: boolean;
  room: Room;
}

export async function open(run: Run, args: ViewArgs & { url: string; tab?: number }): Promise<Report> {
  const url = URL.parse(args.url)?.href;
  if (!url || !isWeb(url)) throw failure("That is not a valid http or https URL.");
  await requireSwitches(run, "open");
  if (args.tab === undefined) {
    await requireLeaveToOpen(run, "open", url, `Open ${siteOf(url)} in a new tab?`);
    return inNewTab(run, url, (script, notes) => present(script, notes, args));
  }
  const tab = await tabNumbered(args.tab);
  return withTab(run, tab, async () => {
    const need = needFor(run, tab);
    const shown = await run.step(() => chrome.webNavigation.getFrame({ tabId: tab.id, frameId: 0 }));
    const text = `Open ${siteOf(url)} in ${need === "open" ? "Bobbin's tab" : "your tab"}?`;
    await requireLeaveToOpen(run, need, url, text, [tab.number, shown?.documentId, shown?.url]);
    return inSameTab(run, tab, () => chrome.tabs.update(tab.id, { url }), args);
  });
}

/** Changing a tab of the user's throws away what it held, which is more than reading. */
export function needFor(run: Run, tab: Tab): Need {
  return isOwn(run, tab) ? "open" : "navigate";
}

/** An address carries data out, unless it is just as a page gave it. */
export async function requireLeaveToOpen(
  run: Run,
  need: Need,
  url: string,
  text: string,
  replaced: unknown[] = [],
): Promise<void> {
  const origin = originOf(url);
  const rest = url.slice(url.indexOf("/", "https://".length));
  const given = await wasGiven(run, url);
  await requireLeave(run, need, {
    text,
    detail: url,
    subject: ["open", url, ...replaced],
    origin,
    reaches: given ? [] : [origin, ...addressesIn(rest)],
  });
  if (!given) await noteWritten(run, rest);
}

/** Loads a page in a new background tab, which is closed again if that fails. */
export function inNewTab(
  run: Run,
  url: string,
  use: (script: PageScript, notes: string[]) => Promise<Report>,
): Promise<Report> {
  return Navigations.during(async (navigations) => {
    const { id } = await run.step(() => chrome.tabs.create({ url, active: false }));
    if (id === undefined) throw failure("The browser did not open a tab.");
    try {
      const script = new PageScript(run, await adopt(run, id));
      return await withTab(run, script.tab, async () => use(script, await arrive(script, navigations)));
    } catch (error) {
      const { committed, aborted } = navigations.of(id);
      await chrome.tabs.remove(id).catch(() => {});
      // The browser closes a new tab that turns out to be a download.
      throw aborted && !committed ? failure(NO_PAGE) : error;
    }
  });
}

/** Has a tab go to another page, and reads that. The caller holds the tab. */
export async function inSameTab(call: Run, tab: Tab, go: () => Promise<unknown>, args: ViewArgs): Promise<Report> {
  const load = (run: Run, session?: Session) =>
    Navigations.during(async (navigations) => {
      const script = new PageScript(run, tab);
      await run.step(go);
      return present(script, await arrive(script, navigations, session), args);
    });
  if (!(await new PageScript(call, tab).ask("mayAskToStay").catch(() => false))) return load(call);
  return withDebugger(call, tab, (session, run) => {
    session.onEvent = (event) => {
      if (event.method !== "Page.javascriptDialogOpening" || event.params.type === "alert") return false;
      const { type, message } = event.params;
      if (type === "beforeunload") session.refusal = "the page warned of unsaved changes, so it was not left";
      else session.notes.push(`The page asked ${quote(message.slice(0, 200))} as it loaded, and got Cancel.`);
      session.command("Page.handleJavaScriptDialog", { accept: false }).catch(() => {});
      return true;
    };
    return load(run, session);
  });
}

/** Waits for a load, and returns what is worth saying about it. */
async function arrive(script: PageScript, navigations: Navigations, session?: Session): Promise<string[]> {
  const { run, tab } = script;
  const load = navigations.of(tab.id);
  let finished = await navigations.finished(run, tab);
  if (!finished && (await stateOf(tab)).pendingUrl) throw failure("The site did not answer in time. Try again later.");
  if (finished && (load.committed || !load.aborted))
    finished = await settle(script, navigations, session, QUIET_MS.load);
  if (load.error) throw failure(`Opening failed: ${loadFailure(load.error)}. Check the address.`);
  if (!load.committed && session?.refusal) throw failure(`Opening failed: ${session.refusal}. Use a new tab.`);
  if (!load.committed && load.aborted) throw failure(NO_PAGE);
  if (session?.alerts.splice(0).length) session.notes.push("The page showed an alert, which was dismissed.");
  return [...(session?.notes.splice(0) ?? []), ...(finished ? [] : ["The page is still loading."])];
}

/** Reads a page that has loaded, and makes its tab the thread's. */
export async function present(
  script: PageScript,
  notes: string[],
  { view = "outline", keep, room }: ViewArgs,
): Promise<Report> {
  const status = await script.ask("httpStatus");
  const failed = status >= 400 ? [`The server answered with HTTP status ${status}.`] : [];
  const report = await readingReport(script, [...failed, ...notes], { view, keep, room });
  await updateThreadTab(script.run, script.tab.number);
  return status >= 400 ? { ...report, outcome: "error" } : report;
}
