import { messageOf } from "../../wasm/embed/rpc";
import { installRequestRule } from "./request-rule";

const alarm = "schedule";

let starting: Promise<void> | undefined;

/** Keeps the offscreen document, and so the engine, running whether or not a panel is open. */
export function installEngineHost(): void {
  const startNow = () => void start().catch(console.error);
  // These events wake the service worker only if it listens for them.
  chrome.runtime.onInstalled.addListener(startNow);
  chrome.runtime.onStartup.addListener(startNow);
  chrome.alarms.onAlarm.addListener(startNow);
  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    if (!["engine.start", "engine.wake"].includes(message?.type) || sender.origin !== location.origin) return false;
    (message.type === "engine.wake" ? setAlarm(message.at) : start()).then(
      () => respond({}),
      (error) => respond({ error: messageOf(error) }),
    );
    return true;
  });
  startNow();
}

/** A running engine keeps its own time, and moves the alarm on. Until one does, the alarm repeats. */
async function setAlarm(at: number | undefined): Promise<void> {
  await (at ? chrome.alarms.create(alarm, { when: at, periodInMinutes: 1 }) : chrome.alarms.clear(alarm));
}

function start(): Promise<void> {
  starting ??= createDocument().finally(() => {
    starting = undefined;
  });
  return starting;
}

async function createDocument(): Promise<void> {
  if ((await chrome.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] })).length > 0) return;
  await installRequestRule();
  await chrome.offscreen.createDocument({
    url: "engine.html",
    reasons: ["WORKERS"],
    justification: "Runs the engine in a worker, so that a thread goes on while no panel is open.",
  });
}
