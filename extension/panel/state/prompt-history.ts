import { recall, remember } from "./local";

interface Sent {
  thread: string;
  text: string;
}

const key = "history";
const mostKept = 100;
/** Drafts share the room in localStorage, and matter more. */
const longestKept = 10_000;

function all(): Sent[] {
  return recall<Sent[]>(key) ?? [];
}

/** What the user has sent from any thread, newest first. */
export function sentPrompts(): string[] {
  return all().map(({ text }) => text);
}

export function notePrompt(thread: string, text: string): void {
  if (!text.trim() || text.length > longestKept) return;
  remember(key, [{ thread, text }, ...all().filter((old) => old.text !== text)].slice(0, mostKept));
}

export function forgetPrompts(thread: string): void {
  const others = all().filter((sent) => sent.thread !== thread);
  remember(key, others.length > 0 ? others : undefined);
}
