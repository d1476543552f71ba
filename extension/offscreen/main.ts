import { messageOf } from "../../wasm/embed/rpc";
import { Server } from "../../wasm/embed/server";
import { watchSchedules } from "./alarm";
import { Supervisor } from "./supervisor";
import { watchThreads } from "./waiting";

// Only the offscreen document lacks chrome.tabs, and the browser allows just one of those.
if (!chrome.tabs) {
  const call = (method: string, params: unknown) => supervisor.call(method, params);
  const watch = watchThreads(call);
  const watchSchedule = watchSchedules(call);
  const supervisor: Supervisor = new Supervisor((event) => {
    server.publish(event);
    watch(event);
    watchSchedule(event);
    if (event.ending) chrome.runtime.sendMessage({ type: "page.ended", ending: event.ending }).catch(console.warn);
  });
  const server = new Server(new BroadcastChannel("bobbin"), call);
  addEventListener("pagehide", () => void chrome.runtime.sendMessage({ type: "engine.start" }));
  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    if (message?.type !== "pdf.text" || sender.tab || sender.url !== chrome.runtime.getURL("background.js"))
      return false;
    (import(chrome.runtime.getURL("pdf.js")) as Promise<typeof import("./pdf")>)
      .then(({ pdfText }) => pdfText(message.url))
      .then(
        (text) => respond({ text }),
        (error) => respond({ error: messageOf(error).replace(/\.$/, "") }),
      );
    return true;
  });
}
