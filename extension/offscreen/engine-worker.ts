import type { ApiEvent } from "../../wasm/embed/api.gen";
import { BobbinError, cutOff } from "../../wasm/embed/rpc";
import type { Api } from "../preview/workspace";
import { DocumentTools } from "./document-tools";
import { type DocumentSide, Link, type WorkerSide } from "./link";

const loadMilliseconds = 20_000;

/** One run of the worker, as its document sees it. */
export class EngineWorker {
  readonly #worker = new Worker("worker.js", { type: "module" });
  readonly #ended = Promise.withResolvers<string>();
  readonly #link: Link<WorkerSide>;
  readonly #tools = new DocumentTools(this as Api);
  #reason: string | undefined;

  constructor(publish: (event: ApiEvent) => void) {
    const side: DocumentSide = {
      publish,
      relay: (message) => chrome.runtime.sendMessage(message),
      runTool: (call) => this.#tools.run(call),
      cancelTool: (call) => this.#tools.cancel(call),
      crashed: (reason) => this.end(reason),
    };
    this.#link = new Link(this.#worker, side);
    this.#worker.addEventListener("error", (event) => this.end(event.message || "its script did not load"));
  }

  /** Resolves, to the reason, once the worker is dead. */
  get ended(): Promise<string> {
    return this.#ended.promise;
  }

  get dead(): boolean {
    return this.#reason !== undefined;
  }

  /** Opens the engine. After a failure, `dead` tells a crash from a refusal. */
  async open(): Promise<void> {
    const lock = `worker:${crypto.randomUUID()}`;
    const timer = setTimeout(() => this.end("its worker did not start"), loadMilliseconds);
    try {
      await this.#link.call("hold", lock).finally(() => clearTimeout(timer));
      // No event reports a worker that the browser has ended, but its locks come free.
      void navigator.locks.request(lock, () => this.end("its worker was ended"));
      await this.#link.call("open");
    } catch (error) {
      if (!this.dead) throw error;
      throw new BobbinError(
        "unavailable",
        `The engine keeps stopping as it starts: ${this.#reason}. Restart the browser.`,
      );
    }
  }

  call(method: string, params: unknown): Promise<unknown> {
    return this.#link.call("call", method, params);
  }

  end(reason: string): void {
    this.#reason ??= reason;
    this.#worker.terminate();
    this.#tools.cancelAll();
    this.#link.break(cutOff());
    this.#ended.resolve(reason);
  }
}
