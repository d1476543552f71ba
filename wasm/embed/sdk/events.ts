import type { ApiEvent } from "../api.gen";

export interface EventsOptions {
  /** Ends the loop, without an error. */
  signal?: AbortSignal;
}

/**
 * The events from the moment that it was made. One of the type `ready` means that some may have been missed:
 * read the state again.
 */
export interface Events extends AsyncIterableIterator<ApiEvent> {
  /** Stops listening. Leaving a `for await` loop does so too. */
  return(): Promise<IteratorResult<ApiEvent>>;
}

type Wanted = (event: ApiEvent) => boolean;

const mostUnread = 10_000;

/** @internal Passes events on to readers, of whom none can hold up the engine or another. */
export class Hub {
  readonly #readers = new Set<Reader>();
  #ending: { error?: unknown } | undefined;

  publish(event: ApiEvent): void {
    for (const reader of this.#readers) reader.push(event);
  }

  /** Readers get what they have not read, and then the error, if there is one. */
  end(error?: unknown): void {
    this.#ending ??= { error };
    for (const reader of this.#readers) reader.end(this.#ending.error);
  }

  listen({ signal }: EventsOptions = {}, wanted: Wanted = () => true): Events {
    const abort = () => void reader.return();
    const reader = new Reader(wanted, () => {
      this.#readers.delete(reader);
      signal?.removeEventListener("abort", abort);
    });
    this.#readers.add(reader);
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    else if (this.#ending) reader.end(this.#ending.error);
    return reader;
  }
}

class Reader implements Events {
  readonly #wanted: Wanted;
  readonly #leave: () => void;
  #unread: ApiEvent[] = [];
  #changed = Promise.withResolvers<void>();
  #ending: { error?: unknown } | undefined;

  constructor(wanted: Wanted, leave: () => void) {
    this.#wanted = wanted;
    this.#leave = leave;
  }

  push(event: ApiEvent): void {
    if (event.type !== "ready" && !this.#wanted(event)) return;
    if (this.#unread.push(event) > mostUnread) this.#unread = [{ type: "ready", stream: event.stream, seq: event.seq }];
    this.#wake();
  }

  end(error?: unknown): void {
    this.#ending = { error };
    this.#leave();
    this.#wake();
  }

  #wake(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }

  async next(): Promise<IteratorResult<ApiEvent>> {
    while (this.#unread.length === 0 && !this.#ending) await this.#changed.promise;
    const value = this.#unread.shift();
    if (value) return { value, done: false };
    if (this.#ending?.error) throw this.#ending.error;
    return { value, done: true };
  }

  async return(): Promise<IteratorResult<ApiEvent>> {
    this.#unread = [];
    this.end();
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
