import { messageOf } from "../../wasm/embed/rpc";
import { installRequestRule } from "./request-rule";

let starting: Promise<void> | undefined;

/** Keeps the offscreen document, and so the engine, running whether or not a panel is open. */
export function installEngineHost(): void {
  const startNow = () => void start().catch(console.error);
  // These events wake the service worker only if it listens for them.
  chrome.runtime.onInstalled.addListener(startNow);
  chrome.runtime.onStartup.addListener(startNow);
  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    if (message?.type !== "engine.start" || sender.origin !== location.origin) return false;
    start().then(
      () => respond({}),
      (error) => respond({ error: messageOf(error) }),
    );
    return true;
  });
  startNow();
}

function start(): Promise<void> {
  starting ??= createDocument().finally(() => {
    starting = undefined;
  });
  return starting;
}

async function createDocument(): Promise<void> {
  if (await chrome.offscreen.hasDocument()) return;
  await installRequestRule();
  await chrome.offscreen.createDocument({
    url: "engine.html",
    reasons: ["WORKERS"],
    justification: "Runs the engine in a worker, so that a thread goes on while no panel is open.",
  });
}
