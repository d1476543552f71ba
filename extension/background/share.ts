// Puts the user's page, with what they have selected in it, into the panel's next message.
import type { Tab } from "../../wasm/embed/api.gen";
import { Run } from "./pages/call";
import { inFrame } from "./pages/frames";
import { PageScript } from "./pages/script";
import { currentSettings } from "./pages/settings";
import { isBlocked } from "./pages/sites";
import { activeTab, isWeb, numberOf, tabNumbered } from "./pages/tabs";

const SELECTION_MS = 1500;

export function installSharing(): void {
  chrome.runtime.onInstalled.addListener(async () => {
    await chrome.contextMenus.removeAll();
    const documentUrlPatterns = ["http://*/*", "https://*/*"];
    chrome.contextMenus.create({
      id: "page",
      title: "Ask Bobbin about this page",
      contexts: ["page"],
      documentUrlPatterns,
    });
    chrome.contextMenus.create({
      id: "selection",
      title: "Ask Bobbin about this selection",
      contexts: ["selection"],
      documentUrlPatterns,
    });
  });
  chrome.contextMenus.onClicked.addListener(({ frameId }, tab) => share(tab, frameId));
  chrome.commands.onCommand.addListener((_, tab) => share(tab));
}

function share(tab: chrome.tabs.Tab | undefined, frame?: number): void {
  if (!tab) return;
  const { windowId } = tab;
  // This works only within the user's gesture, so nothing may be awaited before it.
  chrome.sidePanel.open({ windowId }).catch(console.warn);
  void currentTab(windowId, frame ?? 0).then(
    (shared) => shared && chrome.storage.session.set({ [`share.${windowId}`]: shared }),
  );
}

/** The web page in front, unless its site is blocked. With a frame's id, what is selected there comes too. */
export async function currentTab(windowId: number | undefined, frame?: number): Promise<Tab | null> {
  const front = await activeTab(windowId);
  const settings = await currentSettings().catch(() => undefined);
  if (!front || isBlocked(settings, front.url ?? "")) return null;
  const tab = await tabNumbered(await numberOf(front.id));
  const shared = { id: tab.number, url: front.url, title: front.title };
  if (frame === undefined) return shared;
  const run = Run.forUser(SELECTION_MS);
  run.progress.settings = settings;
  const selection = await inFrame(
    new PageScript(run, tab),
    frame,
    (script) => script.ask("selectedText"),
    SELECTION_MS,
  );
  return selection?.trim() ? { ...shared, selection } : shared;
}

/** Every open web page but those of blocked sites, the last used first. */
export async function openTabs(): Promise<Tab[]> {
  const settings = await currentSettings();
  const tabs = (await chrome.tabs.query({}))
    .filter(({ url = "" }) => isWeb(url) && !isBlocked(settings, url))
    .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
  return Promise.all(tabs.map(async ({ id = 0, url, title }) => ({ id: await numberOf(id), url, title })));
}
