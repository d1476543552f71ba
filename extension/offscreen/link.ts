import type { AppCall } from "../../wasm/embed";
import type { ApiEvent } from "../../wasm/embed/api.gen";
import { type BobbinError, fromRpcError, type Port, type RpcError, toRpcError } from "../../wasm/embed/rpc";

/** What the worker does for its document. */
export type WorkerSide = {
  /** Takes a lock that it holds until it dies. */
  hold(lock: string): Promise<void>;
  open(): Promise<void>;
  call(method: string, params: unknown): Promise<unknown>;
};

/** What the document does for its worker, which has no `chrome`. */
export type DocumentSide = {
  publish(event: ApiEvent): void;
  /** Sends a message to the service worker, and resolves to its answer. */
  relay(message: object): Promise<unknown>;
  runTool(call: AppCall): Promise<unknown>;
  cancelTool(call: AppCall): void;
  crashed(reason: string): void;
};

type Side = Record<string, (...args: never[]) => unknown>;

type Message = { id: number; name: string; args: never[] } | { id: number; result?: unknown; error?: RpcError };

/** Calls in both directions between a worker and its document. */
export class Link<Far extends Side> {
  readonly #port: Port;
  readonly #open = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;
  #broken: BobbinError | undefined;

  constructor(port: Port, near: Side) {
    this.#port = port;
    port.addEventListener("message", async ({ data }: MessageEvent<Message>) => {
      const { id } = data;
      if (this.#broken) return;
      if ("name" in data) {
        try {
          port.postMessage({ id, result: await near[data.name]?.(...data.args) });
        } catch (error) {
          port.postMessage({ id, error: toRpcError(error) });
        }
      } else {
        if (data.error) this.#open.get(id)?.reject(fromRpcError(data.error));
        else this.#open.get(id)?.resolve(data.result);
        this.#open.delete(id);
      }
    });
  }

  call<Name extends keyof Far>(name: Name, ...args: Parameters<Far[Name]>): Promise<unknown> {
    if (this.#broken) return Promise.reject(this.#broken);
    const pending = Promise.withResolvers<unknown>();
    this.#open.set(++this.#lastId, pending);
    this.#port.postMessage({ id: this.#lastId, name, args });
    return pending.promise;
  }

  /** Fails every call, open or later, and hears nothing more. */
  break(error: BobbinError): void {
    this.#broken = error;
    for (const pending of this.#open.values()) pending.reject(error);
    this.#open.clear();
  }
}
