// The threads whose turn has ended since the user last looked, for every tab.

import { effect, signal } from "@preact/signals";
import { recall, remember } from "../panel/state/local";

const key = "unseen";
const read = () => recall<string[]>(key) ?? [];
const threads = signal(read());

addEventListener("storage", (event) => {
  if (event.key === key) threads.value = read();
});

export function setUnseen(thread: string, unseen: boolean): void {
  const now = read();
  if (now.includes(thread) === unseen) return;
  threads.value = unseen ? [...now, thread] : now.filter((other) => other !== thread);
  remember(key, threads.peek());
}

export function watchUnseen(report: (threads: string[]) => void): void {
  effect(() => report(threads.value));
}
