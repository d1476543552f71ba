// A notification, as a page or the service worker shows it.

import type { Ending } from "../../wasm/embed/api.gen";
import { headlines } from "../background/endings";
import { viewingLock } from "../unseen";

export async function isViewed(thread: string): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name }) => name === viewingLock(thread));
}

export async function showEnding(worker: ServiceWorkerRegistration, ending: Ending, silent = false): Promise<void> {
  const { thread, title, status, text } = ending;
  const headline = status === "waiting" ? "Bobbin needs your answer" : headlines[status];
  if (!headline) return;
  // One that is only replaced does not show again.
  await closeEnding(worker, thread);
  const body = [title, text].filter(Boolean).join("\n");
  await worker.showNotification(headline, { tag: thread, body, icon: "app-192.png", silent });
}

export async function closeEnding(worker: ServiceWorkerRegistration, thread: string): Promise<void> {
  for (const shown of (await worker.getNotifications?.({ tag: thread })) ?? []) shown.close();
}
