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

  constructor(source: MirrorSource<Event>) {
    this.#source = source;
  }

  async refresh(): Promise<void> {
    const held: Event[] = [];
    this.#held = held;
    const settle = await this.#source.read().catch((error) => () => this.#source.fail(error));
    if (this.#held !== held) return;
    this.#held = undefined;
    settle();
    for (const event of held) this.push(event);
  }

  push(event: Event): void {
    if (this.#held) this.#held.push(event);
    else this.#source.apply(event);
  }
}
