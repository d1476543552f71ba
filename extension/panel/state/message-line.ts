import { batch, computed, signal } from "@preact/signals";
import type { Message, MessagePage } from "../../../wasm/embed/api.gen";

/** Reads the page before a message, or the newest page. */
export type ListMessages = (range: { before?: number; limit: number }) => Promise<MessagePage>;

/** The stretch of a line that is drawn, and whether the line goes on at either end. */
export interface Stretch {
  messages: Message[];
  older: boolean;
  newer: boolean;
}

export const mostDrawn = 300;
/** Enough to fill any window. */
const firstLength = 50;
const pageLength = 100;
const longestPage = 1000;

/** The messages of a thread's current line. However long that is, only a stretch of it is drawn. */
export class MessageLine {
  readonly #list: ListMessages;
  /** What has been read. It always reaches the line's end. */
  readonly #held = signal<MessagePage>({ messages: [], more: false });
  /** The id of the last message to draw. */
  readonly #until = signal(Infinity);

  readonly last = computed(() => this.#held.value.messages.at(-1));
  readonly stretch = computed<Stretch>(() => {
    const { messages, more } = this.#held.value;
    const end = this.#end();
    const start = Math.max(end - mostDrawn, 0);
    return { messages: messages.slice(start, end), older: more || start > 0, newer: end < messages.length };
  });

  constructor(list: ListMessages) {
    this.#list = list;
  }

  /** Reads the line again, as far back as it is drawn. Returns the function that puts it in place. */
  async read(): Promise<() => void> {
    const oldest = this.stretch.peek().messages[0]?.id ?? Infinity;
    const page = await this.#backTo(oldest, await this.#list({ limit: firstLength }));
    return () => {
      this.#held.value = page;
    };
  }

  /** Returns false for a message that it already has. */
  append(message: Message): boolean {
    if (message.id <= (this.last.value?.id ?? 0)) return false;
    const { messages, more } = this.#held.value;
    this.#held.value = { messages: [...messages, message], more };
    if (this.#until.value === Infinity) this.showEnd();
    return true;
  }

  /** Draws the end of the line, and lets go of the rest. */
  showEnd(): void {
    const { messages } = this.#held.value;
    batch(() => {
      this.#until.value = Infinity;
      if (messages.length > mostDrawn) this.#held.value = { messages: messages.slice(-mostDrawn), more: true };
    });
  }

  async showOlder(): Promise<void> {
    await this.#drawFrom(this.stretch.value.messages[0]?.id ?? 0);
  }

  showNewer(): void {
    this.#drawTo(this.#end() + pageLength);
  }

  /** Draws the stretch around a message. */
  async show(message: number): Promise<void> {
    if (!this.stretch.value.messages.some(({ id }) => id === message)) await this.#drawFrom(message);
  }

  /** Draws the stretch that starts a page before a message. */
  async #drawFrom(message: number): Promise<void> {
    const held = this.#held.value;
    let page = await this.#backTo(message, held);
    if (page.more && indexOf(message, page) < pageLength) page = await this.#withOlder(page, pageLength);
    const last = held.messages.at(-1)?.id ?? 0;
    const now = this.#held.value.messages;
    // Without the message that ended it, this is another line.
    if (!now.some(({ id }) => id === last)) return;
    batch(() => {
      this.#held.value = { ...page, messages: [...page.messages, ...now.filter(({ id }) => id > last)] };
      this.#drawTo(Math.max(indexOf(message, page) - pageLength, 0) + mostDrawn);
    });
  }

  #drawTo(end: number): void {
    const { messages } = this.#held.value;
    this.#until.value = (end < messages.length && messages[end - 1]?.id) || Infinity;
  }

  #end(): number {
    const until = this.#until.value;
    return this.#held.value.messages.findLastIndex(({ id }) => id <= until) + 1;
  }

  async #backTo(message: number, newest: MessagePage): Promise<MessagePage> {
    let page = newest;
    while (page.more && message < firstId(page)) {
      page = await this.#withOlder(page, Math.min(firstId(page) - message, longestPage));
    }
    return page;
  }

  async #withOlder(page: MessagePage, limit: number): Promise<MessagePage> {
    const { messages, more } = await this.#list({ before: firstId(page), limit });
    return { messages: [...messages, ...page.messages], more };
  }
}

function firstId(page: MessagePage): number {
  return page.messages[0]?.id ?? 0;
}

function indexOf(message: number, page: MessagePage): number {
  return page.messages.findIndex(({ id }) => id >= message);
}
