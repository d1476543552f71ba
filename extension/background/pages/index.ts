import type { AppCall } from "./call";
import { releaseLeftovers } from "./debugger";
import { cancel, fence, runOnce } from "./executor";
import { activeTab, numberOf } from "./tabs";

type Message =
  | { type: "page.call"; call: AppCall }
  | { type: "page.cancel"; thread: string; attempt: string }
  | { type: "page.fence"; thread: string; epoch: number }
  | { type: "tab.current"; windowId?: number };

/** Adds the service worker's listeners for the page tools. */
export function installPageTools(): void {
  releaseLeftovers();
  chrome.runtime.onMessage.addListener((message: Message | undefined, sender, respond) => {
    const answer = message && dispatch(message, sender);
    if (!answer) return false;
    answer.then(respond, (error) => respond({ outcome: "unknown", text: `The page tools failed (${error}).` }));
    return true;
  });
}

function dispatch(message: Message, sender: chrome.runtime.MessageSender): Promise<unknown> | undefined {
  if (message.type === "tab.current") {
    return isOurs(sender, "panel.html") ? currentTab(message.windowId).catch(() => null) : Promise.resolve(null);
  }
  if (!String(message.type).startsWith("page.")) return undefined;
  if (sender.tab || !isOurs(sender, "engine.html")) {
    return Promise.resolve({ outcome: "denied", text: "Page tools take calls only from Bobbin's engine." });
  }
  switch (message.type) {
    case "page.call":
      return runOnce(message.call);
    case "page.cancel":
      return cancel(message.thread, message.attempt).then(() => null);
    case "page.fence":
      return fence(message.thread, message.epoch).then(() => null);
  }
}

function isOurs(sender: chrome.runtime.MessageSender, page: string): boolean {
  return sender.id === chrome.runtime.id && sender.url?.split(/[?#]/)[0] === chrome.runtime.getURL(page);
}

async function currentTab(windowId: number | undefined) {
  const tab = await activeTab(windowId);
  return tab ? { id: await numberOf(tab.id), url: tab.url, title: tab.title } : null;
}
