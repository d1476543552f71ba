// Everything that ties the panel to the extension. The rest knows only API v1.

import type { Tab } from "../../wasm/embed/api.gen";
import { Client } from "../../wasm/embed/client";
import type { Capture } from "../background/capture";
import { baseUrl } from "../preview/policy";
import { endingId, unseenKey, unseenPrefix, viewingLock } from "../unseen";

/** False in the host's web app, which has no tabs, no vault and no engine of its own. */
export const inExtension: boolean = true;

/** Starts the engine and connects to it. `onStartError` hears each failed try. */
export function connect(onStartError: (error: unknown) => void): Client {
  return new Client(new BroadcastChannel("bobbin"), {
    wake: () =>
      chrome.runtime
        .sendMessage({ type: "engine.start" })
        .then((answer) => answer?.error && onStartError(answer.error), onStartError),
  });
}

/** Reports the web page that the user is looking at, now and whenever it changes or the returned function is called. */
export function watchTab(report: (tab: Tab | null) => void): () => void {
  let latest = 0;
  const look = async () => {
    const mine = ++latest;
    const tab = await currentTab().catch(() => null);
    if (mine === latest) report(tab);
  };
  chrome.tabs.onActivated.addListener(look);
  chrome.tabs.onUpdated.addListener((_id, change, tab) => {
    if (tab.active && (change.url || change.title)) void look();
  });
  void look();
  return () => void look();
}

async function currentTab(selection = false): Promise<Tab | null> {
  const { id: windowId } = await chrome.windows.getCurrent();
  return (await chrome.runtime.sendMessage({ type: "tab.current", windowId, selection })) ?? null;
}

/** The web page that the user is looking at, with the text that they have selected in it. */
export function tabWithSelection(): Promise<Tab | null> {
  return currentTab(true);
}

/** The web pages that are open in any window. */
export async function openTabs(): Promise<Tab[]> {
  return (await chrome.runtime.sendMessage({ type: "tab.list" })) ?? [];
}

/** A picture of what the page beside the panel shows, in base64. */
export async function captureTab(): Promise<{ url: string; png: string }> {
  const { id: windowId } = await chrome.windows.getCurrent();
  const capture: Capture | null = await chrome.runtime.sendMessage({ type: "tab.capture", windowId });
  if (!capture || "error" in capture) throw new Error(capture?.error ?? "The tab could not be captured. Try again.");
  return capture;
}

/** Says that the user can see a thread, until the returned function is called. */
export function markViewed(thread: string): () => void {
  const { promise: left, resolve: leave } = Promise.withResolvers<void>();
  void navigator.locks.request(viewingLock(thread), { mode: "shared" }, () => {
    forgetEnding(thread);
    return left;
  });
  return () => leave();
}

export function forgetEnding(thread: string): void {
  void chrome.storage.session.remove(unseenKey(thread));
  void chrome.notifications.clear(endingId(thread));
}

/** Reports the threads whose turn has ended unseen, now and whenever they change. */
export function watchUnseen(report: (threads: string[]) => void): void {
  const threadsIn = (keys: string[]) =>
    keys.filter((key) => key.startsWith(unseenPrefix)).map((key) => key.slice(unseenPrefix.length));
  const { session } = chrome.storage;
  // Before Chromium 130 the keys come only with their values.
  const look = async () => report(threadsIn((await session.getKeys?.()) ?? Object.keys(await session.get())));
  session.onChanged.addListener((changes) => {
    if (threadsIn(Object.keys(changes)).length > 0) void look();
  });
  void look();
}

/** Takes each page that the context menu or the shortcut sends to this window's side panel. */
export async function watchShares(take: (tab: Tab) => void): Promise<void> {
  // A panel in a tab of the same window would put it into a draft that the user is not looking at.
  if (await chrome.tabs.getCurrent()) return;
  const key = `share.${(await chrome.windows.getCurrent()).id}`;
  const collect = async () => {
    const { [key]: tab } = await chrome.storage.session.get<Record<string, Tab | undefined>>(key);
    if (!tab) return;
    await chrome.storage.session.remove(key);
    take(tab);
  };
  chrome.storage.session.onChanged.addListener((changes) => {
    if (changes[key]?.newValue) void collect();
  });
  await collect();
}

/** Brings one of the page tools' tabs to the front. */
export async function showTab(tab: number): Promise<void> {
  if (await chrome.runtime.sendMessage({ type: "tab.show", tab })) return;
  throw new Error("That tab has been closed, or is from before the browser restarted.");
}

/** Shows the panel in a tab of its own, by default at the same place. */
export function openInTab(place = location.hash): void {
  void chrome.tabs.create({ url: new URL(place, location.href).href });
}

/** The URL under which the service worker serves sealed frames that may load from those hosts. */
export function previewBase(hosts: string[]): string {
  return baseUrl({ unseen: false, hosts });
}

/** Whether the browser keeps the data when its disk runs low. */
export async function isStorageProtected(): Promise<boolean> {
  return (await chrome.permissions.contains({ permissions: ["unlimitedStorage"] })) || navigator.storage.persisted();
}

/** The address that a sign-in ends at. */
export function signInCallback(): string {
  return chrome.identity.getRedirectURL();
}

/** Shows a sign-in page in a window of its own, and returns the address that it ended at. */
export async function runSignIn(url: string): Promise<string> {
  return (await chrome.identity.launchWebAuthFlow({ url, interactive: true })) ?? "";
}
