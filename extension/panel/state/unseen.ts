import { effect, signal } from "@preact/signals";
import { markViewed, watchUnseen } from "../host";
import { route } from "./route";

/** The threads whose turn has ended since the user last looked. */
export const unseen = signal<ReadonlySet<string>>(new Set());

export function followUnseen(): void {
  const visible = signal(!document.hidden);
  document.addEventListener("visibilitychange", () => {
    visible.value = !document.hidden;
  });
  effect(() => (visible.value && route.value.screen === "thread" ? markViewed(route.value.thread) : undefined));
  watchUnseen((threads) => {
    unseen.value = new Set(threads);
  });
}
