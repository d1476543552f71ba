import { notification, type Port, presence, type RpcMessage, toRpcError } from "../../wasm/embed/rpc";
import { EventStream } from "./events";
import { isSignedIn, send } from "./session";

/** The host's HTTP routes, in the form of the channel that a Client talks on. */
export class HostPort implements Port {
  readonly stream: EventStream | undefined;
  readonly #listeners = new Set<(event: MessageEvent) => void>();
  #opened = false;

  constructor(trouble: (error: unknown) => void) {
    if (!isSignedIn()) return;
    this.stream = new EventStream({
      opened: () => {
        this.#opened = true;
        this.#answerPing();
      },
      event: (event) => this.#deliver(notification("event", event)),
      trouble,
    });
  }

  postMessage({ id, method, params }: RpcMessage): void {
    if (method === presence.ping) this.#answerPing();
    if (id === undefined) return;
    send("POST", `/v1/${method}`, params).then(
      (result) => this.#deliver({ jsonrpc: "2.0", id, result }),
      (error) => this.#deliver({ jsonrpc: "2.0", id, error: toRpcError(error) }),
    );
  }

  addEventListener(_type: "message", listener: (event: MessageEvent) => void): void {
    this.#listeners.add(listener);
  }

  removeEventListener(_type: "message", listener: (event: MessageEvent) => void): void {
    this.#listeners.delete(listener);
  }

  /** Calls wait for the first stream, so that no change falls between a read and the events. Later, each fails by itself. */
  #answerPing(): void {
    if (this.#opened) this.#deliver(notification(presence.listening, { server: "host" }));
  }

  #deliver(data: RpcMessage): void {
    for (const listener of this.#listeners) listener(new MessageEvent("message", { data }));
  }
}
