import type { ApiEvent, SendParams, Thread } from "../api.gen";
import { BobbinError } from "../rpc";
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
    return this.#hub.listen(options, ({ thread }) => thread === this.id);
  }

  /** Sends a message once the loop begins, and gives the events until the thread has settled. Leaving the loop does not stop the turn. */
  run(text: string, { signal, ...options }: SendOptions & EventsOptions = {}): AsyncGenerator<ApiEvent, void> {
    return this.#follow(() => this.send(text, options), signal);
  }

  /**
   * Waits until it and its tasks are done, or it cannot go on. It gives the thread's state, or that of a task which
   * holds it up. Only the status `idle` means that the turn is complete.
   */
  async settled({ signal }: EventsOptions = {}): Promise<Thread> {
    for (;;) {
      for await (const _ of this.#follow(() => this.get(), signal));
      signal?.throwIfAborted();
      const state = await this.#settledAs(await this.get());
      if (state) return state;
    }
  }

  async *#follow(begin: () => Promise<Thread>, signal?: AbortSignal): AsyncGenerator<ApiEvent, void> {
    if (signal?.aborted) return;
    const isTasks = ({ thread }: ApiEvent) => thread?.startsWith(`${this.id}_`) ?? false;
    const events = this.#hub.listen(
      { signal },
      (event) => event.thread === this.id || (isTasks(event) && !!event.state),
    );
    try {
      const begun = await begin();
      if (await this.#settledAs(begun)) return;
      let last: Thread | undefined;
      for await (const event of events) {
        if (isTasks(event)) {
          if (event.state?.status === "running" && !awaitsTasks(event.state)) continue;
        } else {
          yield event;
          const statusBefore = (last ?? begun).status;
          last = event.type === "ready" ? undefined : (event.state ?? last);
          if (!maySettle(event, statusBefore)) continue;
        }
        // A host's events travel apart from its answers, so a state at rest may be from before the turn.
        const now = await this.get();
        if ((last ?? now).head === now.head && (await this.#settledAs(now))) return;
      }
      // The client was closed, and a turn that was cut short must not look complete. This throws.
      if (!signal?.aborted) await this.get();
    } finally {
      await events.return();
    }
  }

  /** Gives nothing while a thread goes on by itself. The reports of an idle one's tasks will start it again. */
  async #settledAs(state: Thread): Promise<Thread | undefined> {
    if (!awaitsTasks(state)) return state.status === "running" ? undefined : state;
    for (const thread of state.tasks ?? []) {
      const task = await this.#bobbin.call("threads.get", { thread }).catch((error) => {
        // It is being made, or was deleted.
        if (!(error instanceof BobbinError) || error.kind !== "not_found") throw error;
      });
      const held = task && !task.ended && (await this.#settledAs(task));
      if (held) return held;
    }
    return undefined;
  }
}

/** Waiting for tasks is a tool call that has no attempt. */
function awaitsTasks({ status, activity, tasks }: Thread): boolean {
  return !!tasks?.length && (status === "idle" || (activity?.kind === "tool" && !activity.attempt));
}

/** A state that has just come to rest is followed by an event that says so, which is then the last. */
function maySettle({ type, status, state }: ApiEvent, statusBefore: string): boolean {
  if (state) return state.status === "running" ? awaitsTasks(state) : state.status === statusBefore;
  return type === "ready" || type === "deleted" || (!!status && status !== "running");
}
