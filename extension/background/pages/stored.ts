import { newQueue } from "../../queue";

/**
 * A value in extension storage, which outlives the service worker. The session
 * area lasts for one run of the browser; the local one for good.
 */
export class Stored<Value> {
  #value: Value | undefined;
  readonly #inTurn = newQueue();

  constructor(
    private readonly area: "session" | "local",
    private readonly key: string,
    private readonly initial: Value,
  ) {}

  get(): Promise<Value> {
    return this.#inTurn(() => this.#load());
  }

  /** Replaces the value, one change at a time, and resolves once it is stored. */
  update(change: (value: Value) => Value | Promise<Value>): Promise<Value> {
    return this.#inTurn(async () => {
      const old = await this.#load();
      const value = await change(old);
      if (value !== old) await chrome.storage[this.area].set({ [this.key]: value });
      this.#value = value;
      return value;
    });
  }

  async #load(): Promise<Value> {
    this.#value ??= ((await chrome.storage[this.area].get(this.key))[this.key] as Value | undefined) ?? this.initial;
    return this.#value;
  }
}

/** Gives out numbers from 1, none of them twice, not even after a restart. */
export class Counter {
  readonly #next: Stored<number>;

  constructor(key: string) {
    this.#next = new Stored("local", key, 1);
  }

  /** The first of `count` numbers in a row. */
  async take(count: number): Promise<number> {
    return (await this.#next.update((next) => next + count)) - count;
  }

  async hasGiven(number: number): Promise<boolean> {
    return number < (await this.#next.get());
  }
}

/** The list with `entry` as its newest, in place of any that it supersedes, and at most `most` long. */
export function withNewest<T>(list: T[], entry: T, most: number, supersedes = (_old: T) => false): T[] {
  return [...list.filter((old) => !supersedes(old)), entry].slice(-most);
}
