// Everything that ties the panel to the extension. The rest knows only API v1.

import type { Tab } from "../../wasm/embed/api.gen";
import { Client } from "../../wasm/embed/client";

/** Starts the engine and connects to it. `onStartError` hears each failed try. */
export function connect(onStartError: (error: unknown) => void): Client {
  return new Client(new BroadcastChannel("bobbin"), {
    wake: () =>
      chrome.runtime
        .sendMessage({ type: "engine.start" })
        .then((answer) => answer?.error && onStartError(answer.error), onStartError),
  });
}

/** Reports the web page that the user is looking at, now and whenever it changes. */
export function watchTab(report: (tab: Tab | null) => void): void {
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
}

async function currentTab(): Promise<Tab | null> {
  const { id: windowId } = await chrome.windows.getCurrent();
  return (await chrome.runtime.sendMessage({ type: "tab.current", windowId })) ?? null;
}

/** Shows the panel in a tab of its own, at the same place. */
export function openInTab(): void {
  void chrome.tabs.create({ url: location.href });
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
