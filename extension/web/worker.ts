// The web app's service worker. It keeps no copy of the app or of a thread.

import type { Ending } from "../../wasm/embed/api.gen";
import { installPreviews } from "../background/preview";
import { closeEnding, isViewed, showEnding } from "./notice";

interface Lasting {
  waitUntil(work: Promise<unknown>): void;
}

interface Events {
  install: Lasting;
  push: Lasting & { data: { json(): Ending } | null };
  notificationclick: Lasting & { notification: Notification };
}

interface Tab {
  frameType: string;
  focus(): Promise<unknown>;
  navigate(url: string): Promise<unknown>;
}

declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { matchAll(options: { type: "window" }): Promise<Tab[]>; openWindow(url: string): Promise<unknown> };
  skipWaiting(): Promise<void>;
  addEventListener<Type extends keyof Events>(type: Type, listener: (event: Events[Type]) => void): void;
};

installPreviews();

self.addEventListener("install", (event) => event.waitUntil(self.skipWaiting()));
self.addEventListener("push", (event) => event.data && event.waitUntil(pushed(event.data.json())));
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(`/#/thread/${event.notification.tag}`));
});

/** A browser ends a subscription whose pushes show nothing. */
async function pushed(ending: Ending): Promise<void> {
  const viewed = await isViewed(ending.thread);
  await showEnding(self.registration, ending, viewed);
  if (viewed) await closeEnding(self.registration, ending.thread);
}

async function show(url: string): Promise<unknown> {
  const tab = (await self.clients.matchAll({ type: "window" })).find(({ frameType }) => frameType !== "nested");
  return tab ? Promise.all([tab.focus(), tab.navigate(url)]) : self.clients.openWindow(url);
}
