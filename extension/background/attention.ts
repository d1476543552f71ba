// Tells the user that a thread waits for an answer, by a badge, and by a notification if no panel is open.
import { Stored } from "./pages/stored";

export interface Waiting {
  thread: string;
  title: string;
  question: string;
  text: string;
}

const notified = new Stored<Waiting[]>("session", "attention.notified", []);

export function installAttention(): void {
  chrome.notifications.onClicked.addListener((id) => {
    const [thread] = id.split(".");
    void chrome.notifications.clear(id);
    void chrome.tabs
      .create({ url: `panel.html#/thread/${thread}` })
      .then(({ windowId }) => chrome.windows.update(windowId, { focused: true }));
  });
}

export async function showWaiting(waiting: Waiting[]): Promise<void> {
  await notified.update(async (before) => {
    const isAmong = (list: Waiting[]) => (one: Waiting) => list.some(({ question }) => question === one.question);
    if (waiting.length === 0 && before.length === 0) return before;
    await chrome.action.setBadgeBackgroundColor({ color: "#0f766e" });
    await chrome.action.setBadgeText({ text: waiting.length > 0 ? String(waiting.length) : "" });
    for (const { thread } of before.filter((one) => !isAmong(waiting)(one))) await chrome.notifications.clear(thread);
    const contexts = await chrome.runtime.getContexts({ contextTypes: ["SIDE_PANEL", "TAB"] });
    if (contexts.some(({ documentUrl }) => documentUrl?.startsWith(chrome.runtime.getURL("panel.html"))))
      return waiting;
    for (const { thread, title, text } of waiting.filter((one) => !isAmong(before)(one))) {
      const options = {
        title: "Bobbin needs your answer",
        message: text,
        contextMessage: title,
        requireInteraction: true,
      };
      await chrome.notifications.create(thread, { type: "basic", iconUrl: "icons/icon-128.png", ...options });
    }
    return waiting;
  });
}
