import { batch, signal } from "@preact/signals";
import type { ApiEvent, FilePage, Message, MessagePage, Thread } from "../../../wasm/embed/api.gen";
import { engine, kindOf } from "./engine";
import { Mirror } from "./mirror";
import { leaveThread } from "./route";
import { type Stream, streamOf, withDelta } from "./stream";

const filesPerPage = 200;
const longestPage = 1000;

/** The live state of the thread on screen. */
export class OpenThread {
  readonly id: string;
  readonly state = signal<Thread>();
  readonly page = signal<MessagePage>({ messages: [], more: false });
  readonly stream = signal<Stream>();
  readonly files = signal<FilePage>({ files: [], more: false });
  /** Why the thread could not be read. */
  readonly failure = signal<unknown>();

  readonly #mirror = new Mirror<ApiEvent>({
    read: () => this.#read(),
    apply: (event) => batch(() => this.#apply(event)),
    fail: (error) => {
      if (kindOf(error) === "not_found") leaveThread(this.id);
      else this.failure.value = error;
    },
  });

  constructor(id: string) {
    this.id = id;
  }

  /** Follows the thread until the returned function is called. */
  follow(): () => void {
    const stops = [
      engine.onReset(() => this.refresh()),
      engine.onEvent((event) => {
        if (event.thread === this.id) this.#mirror.push(event);
      }),
    ];
    void this.refresh();
    return () => {
      for (const stop of stops) stop();
    };
  }

  refresh(): Promise<void> {
    return this.#mirror.refresh();
  }

  async loadOlder(): Promise<void> {
    const shown = this.page.value;
    const older = await this.#olderThan(shown);
    const now = this.page.value;
    if (now.messages[0] === shown.messages[0]) this.page.value = joined(older, now);
  }

  /** Loads older pages until a message is among them. */
  async reach(message: number): Promise<void> {
    const shown = this.page.value;
    const reached = await this.#extend(shown, message);
    const now = this.page.value;
    if (now.messages[0] !== shown.messages[0]) return;
    const arrived = now.messages.slice(shown.messages.length);
    this.page.value = { ...reached, messages: [...reached.messages, ...arrived] };
  }

  async loadMoreFiles(): Promise<void> {
    const shown = this.files.value;
    const after = shown.files.at(-1)?.path ?? "";
    const next = await engine.call("files.list", { thread: this.id, after, limit: filesPerPage });
    if (this.files.value !== shown) return;
    this.files.value = { files: [...shown.files, ...next.files], more: next.more };
  }

  async #read(): Promise<() => void> {
    const thread = this.id;
    const [state, newest, files] = await Promise.all([
      engine.call("threads.get", { thread }),
      engine.call("messages.list", { thread }),
      this.#listFiles(),
    ]);
    // Older pages that the reader had opened stay open.
    const page = await this.#extend(newest, this.page.peek().messages[0]?.id ?? Infinity);
    return () =>
      batch(() => {
        this.state.value = state;
        this.page.value = page;
        this.files.value = files;
        this.stream.value = streamOf(state.activity);
        this.failure.value = undefined;
      });
  }

  #apply({ type, state, message, delta }: ApiEvent): void {
    if (type === "deleted") leaveThread(this.id);
    if (type === "rewound") void this.refresh();
    if (type === "files") this.#refreshFiles();
    if (this.failure.value) return;
    if (message) this.#append(message);
    if (state) {
      this.state.value = state;
      if (state.activity?.attempt !== this.stream.value?.attempt) this.stream.value = undefined;
    }
    if (delta && this.state.value?.activity?.attempt === delta.attempt) {
      const stream = withDelta(this.stream.value, delta);
      if (stream === "gap") void this.refresh();
      else this.stream.value = stream;
    }
  }

  #append(message: Message): void {
    const { messages, more } = this.page.value;
    if (message.id <= (messages.at(-1)?.id ?? 0)) return;
    this.page.value = { messages: [...messages, message], more };
    if (message.role === "assistant") this.stream.value = undefined;
  }

  #refreshFiles(): void {
    this.#listFiles().then(
      (files) => {
        this.files.value = files;
      },
      () => this.refresh(),
    );
  }

  #listFiles(): Promise<FilePage> {
    const limit = Math.min(Math.max(filesPerPage, this.files.peek().files.length), 10_000);
    return engine.call("files.list", { thread: this.id, limit });
  }

  async #extend(page: MessagePage, message: number): Promise<MessagePage> {
    let extended = page;
    while (extended.more && message < (extended.messages[0]?.id ?? 0)) {
      const distance = (extended.messages[0]?.id ?? 0) - message;
      extended = joined(await this.#olderThan(extended, Math.min(distance, longestPage)), extended);
    }
    return extended;
  }

  #olderThan(page: MessagePage, limit = 100): Promise<MessagePage> {
    const before = page.messages[0]?.id ?? 0;
    return engine.call("messages.list", { thread: this.id, before, limit });
  }
}

function joined(older: MessagePage, newer: MessagePage): MessagePage {
  return { messages: [...older.messages, ...newer.messages], more: older.more };
}
