import { computed, signal } from "@preact/signals";
import { limits, type Mention, type Tab } from "../../../wasm/embed/api.gen";
import { messageOf } from "../../../wasm/embed/rpc";
import { baseName } from "../text/paths";
import type { Watcher } from "../transfer/download";
import { type Picked, refusalOf } from "../transfer/pick";
import { fetchHeld, hold, releaseHeld } from "./held";
import { recall, remember } from "./local";

/** A file or folder that goes with a draft. */
export interface Attachment {
  name: string;
  picked?: Picked;
  /** The id of its copy in this browser, until it has a path. */
  held?: string | undefined;
  /** No copy of it could be made. */
  fleeting?: boolean;
  /** Its place in the thread, once it is stored there. */
  path?: string;
}

/** How a draft reaches its thread. */
export interface Courier {
  /** Returns the path in the thread. */
  store(picked: Picked, watcher: Watcher): Promise<string>;
  deliver(message: {
    text: string;
    files: string[];
    requestId: string;
    tab?: Tab;
    mentions?: Mention[];
  }): Promise<unknown>;
}

export interface Progress {
  label: string;
  fraction?: number;
  cancel?: () => void;
}

interface Saved {
  text: string;
  files?: string[];
  held?: string[];
  mentions?: Mention[];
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
  readonly mentions = signal<Mention[]>([]);
  /** A page that stays with the draft whichever tab is in front, with any text selected in it. */
  readonly tab = signal<Tab>();
  readonly blank = computed(() => !this.text.value.trim() && this.attachments.value.length === 0);
  readonly sending = signal(false);
  readonly progress = signal<Progress>();
  readonly error = signal<string>();
  /** What is too large for the browser to keep once the panel closes. */
  readonly unsaved = signal<string>();
  readonly #key: string;
  #request: Saved["request"];
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(key: string) {
    this.#key = key;
    this.reload();
  }

  reload(): void {
    const saved = recall<Saved>(this.#key);
    const held = saved?.held ?? [];
    const own = this.attachments.peek().filter((it) => !it.path && (!it.held || held.includes(it.held)));
    const others = held.filter((id) => !own.some((it) => it.held === id)).map((id) => ({ name: "", held: id }));
    this.text.value = saved?.text ?? "";
    this.attachments.value = [...stored(saved?.files ?? []), ...own, ...others];
    this.mentions.value = saved?.mentions ?? [];
    this.tab.value = saved?.tab;
    this.#request = saved?.request;
    this.#fetching = Promise.all([this.#fetching, ...others.map((it) => this.#fetch(it))]);
  }

  set(text: string): void {
    const sent = this.text.peek().slice(0, this.#request?.length);
    if (!text.startsWith(sent)) this.#request = undefined;
    this.text.value = text;
    this.#save();
  }

  /** Puts a message in front of what is there. */
  restore(text: string, files: string[] = [], mentions: Mention[] = []): void {
    const others = this.attachments.peek().filter(({ path }) => !path || !files.includes(path));
    if (files.length > 0) this.#setAttachments([...stored(files), ...others]);
    for (const mention of mentions) this.mention(mention);
    this.set([text, this.text.peek()].filter(Boolean).join("\n\n"));
  }

  clear(): void {
    this.tab.value = undefined;
    this.mentions.value = [];
    this.#setAttachments([]);
    this.set("");
  }

  moveTo(other: Draft): void {
    other.tab.value = this.tab.peek() ?? other.tab.peek();
    other.#setAttachments([...this.attachments.peek(), ...other.attachments.peek()]);
    other.restore(this.text.peek(), [], this.mentions.peek());
    // Their copies are the other's now.
    this.attachments.value = [];
    this.clear();
  }

  /** Takes all of them, or none if one is past a limit. */
  attach(picked: Picked[]): void {
    const added = picked.map((it) => ({ name: it.name, picked: it }));
    this.error.value = picked.map(refusalOf).find(Boolean);
    if (!this.error.peek() && this.#add(added)) for (const attachment of added) void this.#hold(attachment);
  }

  /** Attaches what takes a while to arrive. A send waits for it. */
  gather(label: string, arriving: Promise<Picked[]>): Promise<void> {
    const progress = { label };
    this.progress.value = progress;
    const gathered = arriving
      .then(
        (picked) => this.attach(picked),
        (error) => this.#fail(error),
      )
      .finally(() => {
        if (this.progress.peek() === progress) this.progress.value = undefined;
      });
    this.#fetching = Promise.all([this.#fetching, gathered]);
    return gathered;
  }

  attachStored(path: string): void {
    this.error.value = undefined;
    if (!this.attachments.peek().some((it) => it.path === path)) this.#add(stored([path]));
  }

  detach(attachment: Attachment): void {
    this.error.value = undefined;
    this.#setAttachments(this.attachments.peek().filter((other) => other !== attachment));
  }

  mention(mention: Mention): void {
    const others = this.mentions.peek().filter((other) => JSON.stringify(other) !== JSON.stringify(mention));
    this.#setMentions([...others, mention]);
  }

  unmention(mention: Mention): void {
    this.#setMentions(this.mentions.peek().filter((other) => other !== mention));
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
      const [text, tab, mentions] = [this.text.peek(), this.tab.peek(), this.mentions.peek()];
      if (this.#request?.length !== text.length) this.#request = { id: crypto.randomUUID(), length: text.length };
      const requestId = this.#request.id;
      const files: string[] = [];
      for (const attachment of this.attachments.peek()) {
        if (!attachment.path) await this.#store(attachment, store);
        if (attachment.path) files.push(attachment.path);
      }
      this.#save();
      await deliver({ text, files, requestId, ...(tab && { tab }), ...(mentions.length > 0 && { mentions }) });
      this.mentions.value = this.mentions.peek().slice(mentions.length);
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
      await this.#fetching;
      await step();
      return true;
    } catch (error) {
      this.#fail(error);
      return false;
    } finally {
      this.sending.value = false;
      this.progress.value = undefined;
    }
  }

  async #store(attachment: Attachment, store: Courier["store"]): Promise<void> {
    if (!attachment.picked) return;
    const abort = new AbortController();
    const label = `Adding ${attachment.name}`;
    const cancel = () => abort.abort(new Error("The message was not sent, as you cancelled its upload."));
    attachment.path = await store(attachment.picked, {
      signal: abort.signal,
      progress: (bytes, total = 0) => {
        this.progress.value = bytes < total ? { label, fraction: bytes / total, cancel } : { label };
      },
    });
    this.#save();
    releaseHeld(heldIds([attachment]));
  }

  async #hold(attachment: Attachment & { picked: Picked }): Promise<void> {
    attachment.held = await hold(attachment.picked);
    // It may have been moved to another draft, removed or sent meanwhile.
    const owner = [this, ...drafts.values()].find((draft) => draft.attachments.peek().includes(attachment));
    if (!owner || attachment.path) return releaseHeld(heldIds([attachment]));
    attachment.fleeting = !attachment.held;
    owner.#save();
  }

  async #fetch(attachment: Attachment): Promise<void> {
    const picked = await fetchHeld(attachment.held ?? "");
    Object.assign(attachment, { picked, name: picked?.name });
    this.attachments.value = this.attachments.peek().filter((it) => it !== attachment || picked);
  }

  #add(added: Attachment[]): boolean {
    const fits = this.attachments.peek().length + added.length <= limits.attachments;
    if (fits) this.#setAttachments([...this.attachments.peek(), ...added]);
    else this.error.value = `A message can have up to ${limits.attachments} files. Attach their folder instead.`;
    return fits;
  }

  #fail(error: unknown): void {
    this.error.value = messageOf(error);
  }

  #setMentions(mentions: Mention[]): void {
    this.mentions.value = mentions;
    this.#request = undefined;
    this.#save();
  }

  #setAttachments(attachments: Attachment[]): void {
    releaseHeld(heldIds(this.attachments.peek().filter((old) => !attachments.includes(old))));
    this.attachments.value = attachments;
    this.#request = undefined;
    this.#save();
  }

  #save(): void {
    const [text, tab, mentions] = [this.text.peek(), this.tab.peek(), this.mentions.peek()];
    const files = this.attachments.peek().flatMap(({ path }) => path ?? []);
    const waiting = this.attachments.peek().filter(({ path }) => !path);
    const saved: Saved = { text, files, held: heldIds(waiting), mentions, tab, request: this.#request };
    const any = text || tab || mentions.length + this.attachments.peek().length > 0;
    const fits = remember(this.#key, any ? saved : undefined);
    this.unsaved.value = fits ? waiting.find(({ fleeting }) => fleeting)?.name : "This text";
  }
}

function heldIds(attachments: Attachment[]): string[] {
  return attachments.flatMap(({ held }) => held ?? []);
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
    if (!key.startsWith(`${prefix}${thread}:`)) continue;
    releaseHeld(recall<Saved>(key)?.held ?? []);
    remember(key, undefined);
  }
}

/** Keeps the drafts the same in every open panel. */
export function followDrafts(): void {
  addEventListener("storage", ({ key }) => drafts.get(key ?? "")?.reload());
}
