import { Server } from "../../wasm/embed/server";
import { Supervisor } from "./supervisor";

// Only the offscreen document lacks chrome.tabs, and the browser allows just one of those.
if (!chrome.tabs) {
  const supervisor = new Supervisor((event) => server.publish(event));
  const server = new Server(new BroadcastChannel("bobbin"), (method, params) => supervisor.call(method, params));
  addEventListener("pagehide", () => void chrome.runtime.sendMessage({ type: "engine.start" }));
}
