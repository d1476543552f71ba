import type { Room, View } from "../../page/protocol";
import { failure, type Report, type Run } from "./call";
import { type Session, withDebugger } from "./debugger";
import { loadFailure, Navigations } from "./navigation";
import { type Need, requireLeave, requireSwitches } from "./permission";
import { less, readPage } from "./read";
import { PageScript } from "./script";
import { settle } from "./settle";
import { isWeb, numberOf, stateOf, type Tab, tabNumbered, updateThreadTab, withTab } from "./tabs";

const NO_PAGE = "That address gave no page to show: it is a download, or an empty answer.";

interface OpenArgs {
  url: string;
  tab?: number;
  view?: View;
  room: Room;
}

export async function open(run: Run, args: OpenArgs): Promise<Report> {
  const url = URL.canParse(args.url) && new URL(args.url);
  if (!url || !isWeb(url.href)) throw failure("That is not a valid http or https URL.");
  await requireSwitches(run, "open");
  const tab = args.tab === undefined ? undefined : await tabNumbered(args.tab);
  // Loading a page in a tab of the user's throws away what it held, which is more than reading.
  const need: Need = tab && tab.owner !== run.call.thread ? "navigate" : "open";
  const requirePermission = (...replaced: unknown[]) =>
    requireLeave(run, need, {
      text: `Open ${url.host} in ${!tab ? "a new tab" : need === "open" ? "Bobbin's tab" : "your tab"}?`,
      detail: url.href,
      subject: ["open", url.href, tab?.number, ...replaced],
    });
  if (!tab) {
    await requirePermission();
    return Navigations.during((navigations) => inNewTab(run, navigations, url.href, args));
  }
  return withTab(run, tab, async () => {
    const script = new PageScript(run, tab);
    const shown = await run.step(() => chrome.webNavigation.getFrame({ tabId: tab.id, frameId: 0 }));
    await requirePermission(shown?.documentId, shown?.url);
    const load = (session?: Session) =>
      Navigations.during(async (navigations) => {
        await run.step(() => chrome.tabs.update(tab.id, { url: url.href }));
        return arrive(run, tab, navigations, args, session);
      });
    return (await script.ask("mayAskToStay").catch(() => false)) ? withDebugger(run, tab, load) : load();
  });
}

async function inNewTab(run: Run, navigations: Navigations, url: string, args: OpenArgs): Promise<Report> {
  const { id } = await run.step(() => chrome.tabs.create({ url, active: false }));
  if (id === undefined) throw failure("The browser did not open a tab.");
  const tab = { id, number: await numberOf(id, run.call.thread) };
  try {
    return await withTab(run, tab, () => arrive(run, tab, navigations, args));
  } catch (error) {
    const { committed, aborted } = navigations.of(id);
    await chrome.tabs.remove(id).catch(() => {});
    // The browser closes a new tab that turns out to be a download.
    throw aborted && !committed ? failure(NO_PAGE) : error;
  }
}

async function arrive(
  run: Run,
  tab: Tab,
  navigations: Navigations,
  args: OpenArgs,
  session?: Session,
): Promise<Report> {
  const load = navigations.of(tab.id);
  let finished = await navigations.finished(run, tab);
  const pending = (await stateOf(tab)).pendingUrl;
  if (!finished && pending) throw failure("The site did not answer in time. Try again later.");
  if (finished && (load.committed || !load.aborted)) finished = await settle(run, tab, navigations, session);
  const notes = session?.notes.splice(0) ?? [];
  if (load.error) throw failure(`Opening failed: ${loadFailure(load.error)}. Check the address.`);
  if (!load.committed && session?.refusal) throw failure(`Opening failed: ${session.refusal}. Use a new tab.`);
  if (!load.committed && load.aborted) throw failure(NO_PAGE);

  const script = new PageScript(run, tab);
  const status = await script.ask("httpStatus");
  if (status >= 400) notes.unshift(`The server answered with HTTP status ${status}.`);
  if (!finished) notes.push("The page is still loading.");
  const room = less(args.room, notes.join(" "));
  const { summary, body } = await readPage(script, { view: args.view ?? "outline", room });
  await updateThreadTab(run, tab.number);
  return {
    outcome: status >= 400 ? "error" : "ok",
    text: `${[...notes, summary].join(" ")}\n${body}`,
    page: script.page,
  };
}
