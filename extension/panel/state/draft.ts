import { computed, signal } from "@preact/signals";
import { limits, type Tab } from "../../../wasm/embed/api.gen";
import { formatBytes } from "../text/format";
import { baseName } from "../text/paths";
import { recall, remember } from "./local";

/** A file that goes with a draft. Until it has a path in the thread, only this panel has it. */
export interface Attachment {
  name: string;
  file?: File;
  path?: string;
}

/** How a draft reaches its thread. */
export interface Courier {
  /** Returns the file's path in the thread. */
  store(file: File): Promise<string>;
  deliver(message: { text: string; files: string[]; requestId: string; tab?: Tab }): Promise<unknown>;
}

interface Saved {
  text: string;
  files?: string[];
  tab?: Tab | undefined;
  /** The last send that got no acknowledgement. Sending the same again reuses its id. */
  request?: { id: string; length: number } | undefined;
}

const prefix = "draft:";
const drafts = new Map<string, Draft>();

/** What the user has typed and attached. It is kept, across panels, until the engine has it. */
export class Draft {
  readonly text = signal("");
  readonly attachments = signal<Attachment[]>([]);
  /** A page that stays with the draft whichever tab is in front, with any text selected in it. */
  readonly tab = signal<Tab>();
  readonly blank = computed(() => !this.text.value.trim() && this.attachments.value.length === 0);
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
    this.attachments.value = [...stored(saved?.files ?? []), ...this.attachments.peek().filter(({ path }) => !path)];
    this.tab.value = saved?.tab;
    this.#request = saved?.request;
  }

  set(text: string): void {
    const sent = this.text.peek().slice(0, this.#request?.length);
    if (!text.startsWith(sent)) this.#request = undefined;
    this.text.value = text;
    this.#save();
  }

  /** Puts a message in front of what is there. */
  restore(text: string, files: string[] = []): void {
    const others = this.attachments.peek().filter(({ path }) => !path || !files.includes(path));
    if (files.length > 0) this.#setAttachments([...stored(files), ...others]);
    this.set([text, this.text.peek()].filter(Boolean).join("\n\n"));
  }

  clear(): void {
    this.tab.value = undefined;
    this.#setAttachments([]);
    this.set("");
  }

  moveTo(other: Draft): void {
    other.tab.value = this.tab.peek() ?? other.tab.peek();
    other.#setAttachments([...this.attachments.peek(), ...other.attachments.peek()]);
    other.restore(this.text.peek());
    this.clear();
  }

  /** Takes all of the files, or none if one is past a limit. */
  attach(files: File[]): void {
    const all = [...this.attachments.peek(), ...files.map((file) => ({ name: file.name, file }))];
    const large = files.find(({ size }) => size > limits.fileBytes);
    if (large) {
      this.error.value = `${large.name} has ${formatBytes(large.size)}. The limit is ${formatBytes(limits.fileBytes)}.`;
    } else if (all.length > limits.attachments) {
      this.error.value = `A message can have up to ${limits.attachments} files. Send the others in the next one.`;
    } else {
      this.error.value = undefined;
      this.#setAttachments(all);
    }
  }

  detach(attachment: Attachment): void {
    this.error.value = undefined;
    this.#setAttachments(this.attachments.peek().filter((other) => other !== attachment));
  }

  /** Takes the page without its selection if that is past the limit. */
  share(tab: Tab | undefined): void {
    const { selection = "", ...page } = tab ?? { id: 0 };
    const fits = new Blob([selection]).size <= limits.selectionBytes;
    this.error.value = fits
      ? undefined
      : `The selection is longer than ${limits.selectionBytes / 1024} KiB, so only its page was added.`;
    this.tab.value = fits ? tab : page;
    this.#request = undefined;
    this.#save();
  }

  /** Hands the draft to the courier, and drops it only once that succeeds. */
  send({ store, deliver }: Courier): Promise<boolean> {
    return this.whileSending(async () => {
      const [text, tab] = [this.text.peek(), this.tab.peek()];
      if (this.#request?.length !== text.length) this.#request = { id: crypto.randomUUID(), length: text.length };
      const requestId = this.#request.id;
      const files: string[] = [];
      for (const attachment of this.attachments.peek()) {
        if (attachment.file) attachment.path ??= await store(attachment.file);
        if (attachment.path) files.push(attachment.path);
      }
      this.#save();
      await deliver({ text, files, requestId, ...(tab && { tab }) });
      if (JSON.stringify(this.tab.peek()) === JSON.stringify(tab)) this.tab.value = undefined;
      const now = this.text.peek();
      this.#setAttachments(this.attachments.peek().filter(({ path }) => !path || !files.includes(path)));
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

  #setAttachments(attachments: Attachment[]): void {
    this.attachments.value = attachments;
    this.#request = undefined;
    this.#save();
  }

  #save(): void {
    const files = this.attachments.peek().flatMap(({ path }) => path ?? []);
    const saved: Saved = { text: this.text.peek(), files, tab: this.tab.peek(), request: this.#request };
    this.unsaved.value = !remember(this.#key, saved.text || saved.tab || files.length > 0 ? saved : undefined);
  }
}

function stored(paths: string[]): Attachment[] {
  return paths.map((path) => ({ name: baseName(path), path }));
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
