import { signal } from "@preact/signals";
import { recall, remember } from "./local";

interface Saved {
  text: string;
  /** The last send that got no acknowledgement. Sending its text again reuses its id. */
  request?: { id: string; length: number };
}

const prefix = "draft:";
const drafts = new Map<string, Draft>();

/** Text that the user has typed. It is kept, across panels, until the engine has it. */
export class Draft {
  readonly text = signal("");
  readonly sending = signal(false);
  readonly error = signal<string>();
  /** The text is too long for the browser to keep once the panel closes. */
  readonly unsaved = signal(false);
  readonly #key: string;
  #request: Saved["request"];

  constructor(key: string) {
    this.#key = key;
    this.reload();
  }

  reload(): void {
    const saved = recall<Saved>(this.#key);
    this.text.value = saved?.text ?? "";
    this.#request = saved?.request;
  }

  set(text: string): void {
    const sent = this.text.peek().slice(0, this.#request?.length);
    if (!text.startsWith(sent)) this.#request = undefined;
    this.text.value = text;
    const saved: Saved = this.#request ? { text, request: this.#request } : { text };
    this.unsaved.value = !remember(this.#key, text ? saved : undefined);
  }

  /** Puts text in front of what is there. */
  restore(text: string): void {
    this.set([text, this.text.peek()].filter(Boolean).join("\n\n"));
  }

  /** Hands the text to `deliver`, and drops it only once that succeeds. */
  async send(deliver: (text: string, requestId: string) => Promise<unknown>): Promise<boolean> {
    const text = this.text.peek();
    if (this.#request?.length !== text.length) {
      this.#request = { id: crypto.randomUUID(), length: text.length };
    }
    const { id } = this.#request;
    this.set(text);
    return this.whileSending(async () => {
      await deliver(text, id);
      const now = this.text.peek();
      this.#request = undefined;
      this.set(now.startsWith(text) ? now.slice(text.length).trimStart() : now);
    });
  }

  /** Runs one step of a send, unless another is under way, and shows its error. */
  async whileSending(step: () => Promise<void>): Promise<boolean> {
    if (this.sending.peek()) return false;
    this.sending.value = true;
    this.error.value = undefined;
    try {
      await step();
      return true;
    } catch (error) {
      this.error.value = error instanceof Error ? error.message : String(error);
      return false;
    } finally {
      this.sending.value = false;
    }
  }
}

/** The draft of a thread's composer, or of the edit of one of its messages. */
export function draftOf(thread: string, message?: number): Draft {
  const key = `${prefix}${thread}:${message ?? ""}`;
  const draft = drafts.get(key) ?? new Draft(key);
  drafts.set(key, draft);
  return draft;
}

export function forgetDrafts(thread: string): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(`${prefix}${thread}:`)) remember(key, undefined);
  }
}

/** Keeps the drafts the same in every open panel. */
export function followDrafts(): void {
  addEventListener("storage", ({ key }) => drafts.get(key ?? "")?.reload());
}
