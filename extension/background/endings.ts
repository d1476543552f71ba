// Tells the user that a turn has ended while no panel was showing its thread.
import type { Ending } from "../../wasm/embed/api.gen";
import { isWithin, rootOf } from "../task-ids";
import { endingId, unseenKey, viewingLock } from "../unseen";

export const headlines: Partial<Record<Ending["status"], string>> = {
  idle: "Bobbin has finished",
  failed: "Bobbin’s turn failed",
  interrupted: "Bobbin was interrupted",
  stopped: "Bobbin has stopped",
  unknown: "A saved script was cut off",
  missed: "A scheduled run was missed",
};

/** A task that needs the user shows in each thread above it, and is news of the user's own. */
export async function showEnding({ thread: ended, title, status, text }: Ending): Promise<void> {
  const headline = headlines[status];
  const { held = [] } = await navigator.locks.query();
  if (!headline || held.some(({ name = "" }) => isWithin(viewingLock(ended), name))) return;
  const thread = rootOf(ended);
  await chrome.storage.session.set({ [unseenKey(thread)]: true });
  // One that is only updated does not show again.
  await chrome.notifications.clear(endingId(thread));
  await chrome.notifications.create(endingId(thread), {
    type: "basic",
    iconUrl: "icons/icon-128.png",
    title: headline,
    message: text,
    contextMessage: title,
  });
}
