import type { ApiEvent, SendParams, Thread } from "../api.gen";
import type { Bobbin } from "./bobbin";
import type { Events, EventsOptions, Hub } from "./events";

type SendOptions = Omit<SendParams, "thread" | "text">;

/** The usual calls for one thread. For the others, give its id to `Bobbin.call`. */
export class ThreadHandle {
  readonly id: string;
  readonly #bobbin: Bobbin;
  readonly #hub: Hub;

  /** @internal */
  constructor(id: string, bobbin: Bobbin, hub: Hub) {
    this.id = id;
    this.#bobbin = bobbin;
    this.#hub = hub;
  }

  get(): Promise<Thread> {
    return this.#bobbin.call("threads.get", { thread: this.id });
  }

  /** Starts or steers a turn, and resolves once the message is durable. A repeated `requestId` has no second effect. */
  send(text: string, options?: SendOptions): Promise<Thread> {
    return this.#bobbin.call("turn.send", { ...options, thread: this.id, text });
  }

  stop(): Promise<Thread> {
    return this.#bobbin.call("turn.stop", { thread: this.id });
  }

  /** Its events from now on. */
  events(options?: EventsOptions): Events {
    return this.#hub.listen(options, this.id);
  }

  /** Sends a message once the loop begins, and gives the events until the thread stops running. Leaving the loop does not stop the turn. */
  run(text: string, { signal, ...options }: SendOptions & EventsOptions = {}): AsyncGenerator<ApiEvent, void> {
    return this.#follow(() => this.send(text, options), signal);
  }

  /** Waits until it is not running, and gives its state. Only the status `idle` means that the turn is complete. */
  async settled({ signal }: EventsOptions = {}): Promise<Thread> {
    for (;;) {
      for await (const _ of this.#follow(() => this.get(), signal));
      signal?.throwIfAborted();
      const state = await this.get();
      if (state.status !== "running") return state;
    }
  }

  async *#follow(begin: () => Promise<Thread>, signal?: AbortSignal): AsyncGenerator<ApiEvent, void> {
    if (signal?.aborted) return;
    const events = this.events({ signal });
    try {
      if ((await begin()).status !== "running") return;
      let head: number | undefined;
      for await (const event of events) {
        yield event;
        head = event.type === "ready" ? undefined : (event.state?.head ?? head);
        if (await this.#isLast(event, head)) return;
      }
      // The client was closed, and a turn that was cut short must not look complete. This throws.
      if (!signal?.aborted) await this.get();
    } finally {
      await events.return();
    }
  }

  // A host's events travel apart from its answers, so a status at rest may be from before the turn.
  async #isLast({ type, status }: ApiEvent, head: number | undefined): Promise<boolean> {
    if (type !== "ready" && type !== "deleted" && (!status || status === "running")) return false;
    const now = await this.get();
    return now.status !== "running" && (head ?? now.head) === now.head;
  }
}
