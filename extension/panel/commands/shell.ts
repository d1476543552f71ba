import { signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { Isolation } from "../../../wasm/embed/api.gen";
import { engine, messageOf } from "../state/engine";
import { followOutput } from "./output";

/** Ties a drawn terminal to a thread's shell, which outlives it. */
export class Shell {
  readonly state = signal<"starting" | "running" | "ended">("starting");
  readonly isolation = signal<Isolation>("emulator");
  readonly error = signal<string>();
  readonly #thread: string;
  readonly #terminal: Terminal;
  #source: string | undefined;
  #stopFollowing = () => {};
  /** Calls go one after another, so that keys keep their order. */
  #calls: Promise<unknown> = Promise.resolve();
  /** Old output can ask the terminal questions, whose answers would now be taken for keys. */
  #replaying = false;
  #detached = false;

  constructor(thread: string, terminal: Terminal) {
    this.#thread = thread;
    this.#terminal = terminal;
    terminal.onData((keys) => this.#type(keys));
    terminal.onResize(() => this.state.peek() !== "ended" && this.open());
    this.open();
  }

  /** Starts the shell, or joins the one that runs and tells it the size. */
  open(): void {
    if (this.state.peek() === "ended") this.state.value = "starting";
    this.#queue(async () => {
      const { cols: columns, rows } = this.#terminal;
      const { source, isolation } = await engine
        .call("terminal.open", { thread: this.#thread, columns, rows })
        .catch((error) => {
          this.state.value = "ended";
          throw error;
        });
      this.isolation.value = isolation;
      if (source !== this.#source && !this.#detached) this.#follow(source);
    });
  }

  close(): void {
    this.#queue(() => engine.call("terminal.close", { thread: this.#thread }));
  }

  detach(): void {
    this.#detached = true;
    this.#stopFollowing();
  }

  #follow(source: string): void {
    this.#stopFollowing();
    if (this.#source) this.#terminal.reset();
    this.#source = source;
    let first = true;
    this.#stopFollowing = followOutput(this.#thread, source, {
      write: async (data) => {
        this.state.value = "running";
        this.#replaying = first;
        await new Promise<void>((done) => this.#terminal.write(data, done));
        this.#replaying = first = false;
      },
      end: () => {
        this.state.value = "ended";
      },
    });
  }

  #type(keys: string): void {
    if (this.#replaying && keys.startsWith("\x1b")) return;
    if (this.state.peek() !== "ended") {
      const data = new TextEncoder().encode(keys).toBase64();
      this.#queue(() => engine.call("terminal.write", { thread: this.#thread, data }));
    } else if (keys === "\r") {
      this.open();
    }
  }

  #queue(call: () => Promise<unknown>): void {
    this.#calls = this.#calls.then(call).then(
      () => {
        this.error.value = undefined;
      },
      (error) => {
        this.error.value = messageOf(error);
      },
    );
  }
}
