// Our numbers for tabs. The browser's own ids come round again after a restart, so they never leave here.
import { isWithin, rootOf } from "../../task-ids";
import { failure, type Run } from "./call";
import { Counter, Stored, withNewest } from "./stored";

const TABS_KEPT = 1000;
const THREADS_KEPT = 500;
const INSTEAD = "Open the page with page_open, or ask the user to share a tab.";

export interface Tab {
  number: number;
  /** The browser's id. */
  id: number;
  /** The thread that opened it. */
  owner?: string;
}

interface ThreadTab {
  thread: string;
  tab?: number;
  /** The last message whose shared tab was taken up. */
  message?: number;
}

const numbers = new Counter("pages.nextTab");
const known = new Stored<Tab[]>("session", "pages.tabs", []);
// Kept for good, so that after a restart a thread is told that its tab is gone and does not drift to the user's.
const threadTabs = new Stored<ThreadTab[]>("local", "pages.threads", []);
const groups = new Stored<{ thread: string; id: number }[]>("session", "pages.groups", []);

export function isWeb(address: string | undefined): boolean {
  return /^https?:/.test(address ?? "");
}

export async function numberOf(id: number, owner?: string): Promise<number> {
  return (await tabWithId(id, owner)).number;
}

/** Numbers the tab if it is new to us. */
export async function tabWithId(id: number, owner?: string): Promise<Tab> {
  const tabs = await known.update(async (list) => {
    if (list.some((tab) => tab.id === id)) return list;
    return withNewest(list, { id, number: await numbers.take(1), ...(owner && { owner }) }, TABS_KEPT);
  });
  return tabs.find((tab) => tab.id === id) as Tab;
}

/** A thread may tidy up after its tasks. To a task, the tabs of its parent and its siblings are like the user's. */
export function isOwn({ call }: Run, { owner }: Tab): boolean {
  return owner !== undefined && isWithin(owner, call.thread);
}

/** Makes a new tab one of the thread's own, in the group that it shares with its tasks. */
export async function adopt({ call: { thread: owner } }: Run, id: number): Promise<Tab> {
  const number = await numberOf(id, owner);
  const thread = rootOf(owner);
  const join = groups.update(async (list) => {
    const { windowId } = await chrome.tabs.get(id);
    const old = list.find((group) => group.thread === thread);
    const open = await chrome.tabGroups.query({ windowId });
    if (open.some((group) => group.id === old?.id))
      return chrome.tabs.group({ tabIds: id, groupId: old?.id }).then(() => list);
    const groupId = await chrome.tabs.group({ tabIds: id, createProperties: { windowId } });
    await chrome.tabGroups.update(groupId, { title: "Bobbin", color: "cyan" });
    return withNewest(list, { thread, id: groupId }, THREADS_KEPT, (group) => group === old);
  });
  // A pop-up window takes no groups.
  await join.catch(() => {});
  return { id, number, owner };
}

export async function tabNumbered(number: number): Promise<Tab> {
  const tab = (await known.get()).find((entry) => entry.number === number);
  if (!tab) {
    const why = (await numbers.hasGiven(number)) ? "is from before the browser restarted" : "does not exist";
    throw failure(`Tab ${number} ${why}. ${INSTEAD}`);
  }
  const { url, pendingUrl } = await stateOf(tab);
  if (!isWeb(url || pendingUrl)) throw notWeb(tab);
  return tab;
}

export function stateOf(tab: Tab): Promise<chrome.tabs.Tab> {
  return chrome.tabs.get(tab.id).catch(() => {
    throw failure(`Tab ${tab.number} has been closed. ${INSTEAD}`);
  });
}

export function notWeb(tab: Tab): Error {
  return failure(`Tab ${tab.number} does not show an http or https page. ${INSTEAD}`);
}

/** The web page that the user is looking at, or looked at last if the panel itself is in front. */
export async function activeTab(windowId?: number): Promise<(chrome.tabs.Tab & { id: number }) | undefined> {
  const [front] = await chrome.tabs.query({ active: true, ...(windowId ? { windowId } : { lastFocusedWindow: true }) });
  if (front?.id !== undefined && isWeb(front.url)) return { ...front, id: front.id };
  const ours = new Set((await known.get()).filter((tab) => tab.owner).map((tab) => tab.id));
  const [tab] = (await chrome.tabs.query({}))
    .filter((tab) => isWeb(tab.url) && !ours.has(tab.id ?? -1))
    // Before Chromium 121 there is no telling which of the tabs behind was seen last.
    .filter((tab) => tab.active || tab.lastAccessed !== undefined)
    .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
  return tab?.id === undefined ? undefined : { ...tab, id: tab.id };
}

/** Makes `opened` the thread's tab, or else a newly shared one. It gives the thread's tab. */
export async function updateThreadTab(run: Run, opened?: number): Promise<number | undefined> {
  const { thread, shared } = run.call;
  const isOurs = (entry: ThreadTab) => entry.thread === thread;
  const entries = await threadTabs.update((list) => {
    const old = list.find(isOurs);
    const tab = opened ?? (shared && shared.message !== old?.message ? shared.tab : undefined);
    if (tab === undefined || (tab === old?.tab && shared?.message === old.message)) return list;
    return withNewest(list, { thread, tab, ...(shared && { message: shared.message }) }, THREADS_KEPT, isOurs);
  });
  return entries.find(isOurs)?.tab;
}

/** The tab that a call names, or else the thread's, or else the user's. */
export async function chooseTab(run: Run, named: number | undefined): Promise<Tab> {
  const number = named ?? (await updateThreadTab(run));
  if (number !== undefined) return tabNumbered(number);
  // The user did not send a task from any page, and may be anywhere by now.
  if (rootOf(run.call.thread) !== run.call.thread)
    throw failure("A task starts with no tab. Open the page with page_open, or name a tab that page_tabs lists.");
  const active = await activeTab();
  if (!active) throw failure(`No tab shows a web page. ${INSTEAD}`);
  return tabWithId(active.id);
}
