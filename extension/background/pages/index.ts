import type { Ending } from "../../../wasm/embed/api.gen";
import type { SitePassword } from "../../vault/passwords";
import { showWaiting, type Waiting } from "../attention";
import { captureTab } from "../capture";
import { showEnding } from "../endings";
import { currentTab, openTabs } from "../share";
import type { AppCall } from "./call";
import { releaseLeftovers, releaseThread } from "./debugger";
import { cancel, fence, runOnce } from "./executor";
import { unmark } from "./marks";
import { noteFormAnswers } from "./navigation";
import { releaseNewTabs } from "./steps/new-tabs";
import { stateOf, tabNumbered } from "./tabs";

type Message =
  | { type: "page.call"; call: AppCall; passwords?: SitePassword[] }
  | { type: "page.cancel"; thread: string; attempt: string }
  | { type: "page.fence"; thread: string; epoch: number }
  /** A thread has stopped running or waiting, or the engine has started. */
  | { type: "page.rest"; thread?: string; waiting: Waiting[] }
  | { type: "page.ended"; ending: Ending }
  | { type: "tab.list" | "tab.capture"; windowId?: number }
  | { type: "tab.current"; windowId?: number; selection?: boolean }
  | { type: "tab.show"; tab: number };

/** Adds the service worker's listeners for the page tools. */
export function installPageTools(): void {
  releaseLeftovers();
  releaseNewTabs().catch(console.warn);
  noteFormAnswers();
  chrome.runtime.onMessage.addListener((message: Message | undefined, sender, respond) => {
    const answer = message && dispatch(message, sender);
    if (!answer) return false;
    answer.then(respond, (error) => respond({ outcome: "unknown", text: `The page tools failed (${error}).` }));
    return true;
  });
}

function dispatch(message: Message, sender: chrome.runtime.MessageSender): Promise<unknown> | undefined {
  if (message.type === "tab.current" || message.type === "tab.show") {
    if (!isOurs(sender, "panel.html")) return Promise.resolve(null);
    const answer =
      message.type === "tab.show" ? show(message.tab) : currentTab(message.windowId, message.selection ? 0 : undefined);
    return answer.catch(() => null);
  }
  if (message.type === "tab.list" || message.type === "tab.capture") {
    if (!isOurs(sender, "panel.html")) return Promise.resolve(null);
    return (message.type === "tab.list" ? openTabs() : captureTab(message.windowId)).catch(() => null);
  }
  if (!String(message.type).startsWith("page.")) return undefined;
  if (sender.tab || !isOurs(sender, "engine.html")) {
    return Promise.resolve({ outcome: "denied", text: "Page tools take calls only from Bobbin's engine." });
  }
  switch (message.type) {
    case "page.call":
      return runOnce(message.call, message.passwords ?? []);
    case "page.cancel":
      return cancel(message.thread, message.attempt).then(() => null);
    case "page.fence":
      return fence(message.thread, message.epoch).then(() => null);
    case "page.ended":
      return showEnding(message.ending).then(() => null);
    case "page.rest":
      return rest(message.thread, message.waiting).then(() => null);
  }
}

function isOurs(sender: chrome.runtime.MessageSender, page: string): boolean {
  return sender.id === chrome.runtime.id && sender.url?.split(/[?#]/)[0] === chrome.runtime.getURL(page);
}

async function rest(thread: string | undefined, waiting: Waiting[]): Promise<void> {
  if (thread) releaseThread(thread);
  if (thread && !waiting.some((each) => each.thread === thread)) await unmark(thread);
  await showWaiting(waiting);
}

async function show(number: number): Promise<true> {
  const tab = await tabNumbered(number);
  await chrome.tabs.update(tab.id, { active: true });
  await chrome.windows.update((await stateOf(tab)).windowId, { focused: true });
  return true;
}
