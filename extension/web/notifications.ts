import { messageOf } from "../../wasm/embed/rpc";
import { recall, remember } from "../panel/state/local";
import { send } from "./session";

/** When this device is notified: never, while the app is open in some tab, or also by push while it is not. */
export type Notifying = "off" | "open" | "always";

const key = "notifying";

export function notifying(): Notifying {
  const allowed = "Notification" in globalThis && Notification.permission === "granted";
  return (allowed && recall<Notifying>(key)) || "off";
}

/** It needs a click. */
export async function setNotifying(wanted: Notifying): Promise<void> {
  if (wanted !== "off") await askPermission();
  if (wanted === "always") await subscribe();
  else if (recall(key) === "always") await unsubscribe();
  remember(key, wanted);
}

/** A browser may replace its subscription, and the host forgets one with its session. */
export async function renewPush(): Promise<void> {
  if (notifying() === "always") await subscribe();
}

async function askPermission(): Promise<void> {
  if (!("Notification" in globalThis)) {
    throw new Error("This browser shows no notifications here. On an iPhone, add Bobbin to the Home Screen first.");
  }
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser does not allow notifications from this site. Allow them in its site settings.");
  }
}

async function subscribe(): Promise<void> {
  const { pushManager } = await navigator.serviceWorker.ready;
  const { key: applicationServerKey } = await send<{ key: string }>("GET", "/session/push");
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }).catch((error) => {
    throw new Error(`The browser’s push service refused: ${messageOf(error)}`);
  });
  await send("PUT", "/session/push", subscription);
}

async function unsubscribe(): Promise<void> {
  await send("DELETE", "/session/push");
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
}
