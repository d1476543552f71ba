import { batch, signal } from "@preact/signals";
import type { ApiEvent, Thread } from "../../../wasm/embed/api.gen";
import { engine, kindOf } from "./engine";
import { MessageLine } from "./message-line";
import { Mirror } from "./mirror";
import { leaveThread } from "./route";
import { type Stream, streamOf, withDelta } from "./stream";

/** The live state of the thread on screen. */
export class OpenThread {
  readonly id: string;
  readonly state = signal<Thread>();
  readonly line = new MessageLine((range) => engine.call("messages.list", { thread: this.id, ...range }));
  readonly stream = signal<Stream>();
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

  async #read(): Promise<() => void> {
    const [state, placeLine] = await Promise.all([engine.call("threads.get", { thread: this.id }), this.line.read()]);
    return () =>
      batch(() => {
        this.state.value = state;
        placeLine();
        this.stream.value = streamOf(state.activity);
        this.failure.value = undefined;
      });
  }

  #apply({ type, state, message, delta, move }: ApiEvent): void {
    if (move?.step === "done" || move?.step === "rolledBack") void this.refresh();
    if (type === "deleted") leaveThread(this.id);
    if (type === "rewound") void this.refresh().then(() => this.line.showEnd());
    if (this.failure.value) return;
    if (message && this.line.append(message) && message.role === "assistant") this.stream.value = undefined;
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
}
