export interface MirrorSource<Event> {
  /** Reads a snapshot, and returns the function that puts it in place. */
  read(): Promise<() => void>;
  /** Must be harmless for an event that the snapshot already includes. */
  apply(event: Event): void;
  fail(error: unknown): void;
}

/**
 * Keeps a copy of the engine's state: a snapshot, then events. A snapshot can be
 * older than the events that overtake it, so those wait and are applied after it.
 */
export class Mirror<Event> {
  readonly #source: MirrorSource<Event>;
  #held: Event[] | undefined;
  #latest = Promise.resolve();

  constructor(source: MirrorSource<Event>) {
    this.#source = source;
  }

  /** Settles once a snapshot that is no older than this call is in place. */
  refresh(): Promise<void> {
    this.#latest = this.#read();
    return this.#latest;
  }

  async #read(): Promise<void> {
    const held: Event[] = [];
    this.#held = held;
    const settle = await this.#source.read().catch((error) => () => this.#source.fail(error));
    if (this.#held !== held) return this.#latest;
    this.#held = undefined;
    settle();
    for (const event of held) this.push(event);
  }

  push(event: Event): void {
    if (this.#held) this.#held.push(event);
    else this.#source.apply(event);
  }
}
