import type { ApiEvent, Methods } from "./api.gen";
import {
  BobbinError,
  cutOff,
  fromRpcError,
  messageOf,
  notification,
  type Port,
  presence,
  type RpcMessage,
} from "./rpc";

export { BobbinError, type Port };

export interface ClientOptions {
  /** Starts the engine's host. Called at once, and again for as long as none answers. */
  wake?: () => Promise<unknown>;
}

interface Call {
  request: RpcMessage;
  sent: boolean;
  resolve(result: unknown): void;
  reject(error: BobbinError): void;
}

const pingMilliseconds = 1000;
const pingsUntilGone = 10;
const maxOverheard = 256;

/** A typed client of API v1. It never sends a request twice. */
export class Client {
  readonly #port: Port;
  readonly #wake: ClientOptions["wake"];
  readonly #calls = new Map<unknown, Call>();
  readonly #eventListeners = new Set<(event: ApiEvent) => void>();
  readonly #resetListeners = new Set<() => void>();
  readonly #timer = setInterval(() => this.#watch(), pingMilliseconds);
  #server: string | undefined;
  #unanswered = 0;
  #overheard: RpcMessage[] = [];
  #last: ApiEvent | undefined;
  #closed = false;

  constructor(port: Port, options: ClientOptions = {}) {
    this.#port = port;
    this.#wake = options.wake;
    port.addEventListener("message", this.#receive);
    this.#watch();
  }

  /**
   * Runs a method, once the engine is up. It fails with a BobbinError, whose kind
   * is `unavailable` if the engine dies before it answers.
   */
  call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    if (this.#closed) return Promise.reject(closed());
    return new Promise((resolve, reject) => {
      const request = { jsonrpc: "2.0", id: crypto.randomUUID(), method, params };
      const call: Call = { request, sent: false, resolve, reject };
      this.#calls.set(request.id, call);
      if (this.#server) this.#send(call);
    });
  }

  /** Hears every event. Returns a function that stops it. */
  onEvent(listener: (event: ApiEvent) => void): () => void {
    this.#eventListeners.add(listener);
    return () => this.#eventListeners.delete(listener);
  }

  /**
   * Hears that the engine has started or that events were missed, its paired host's too, just before the
   * event that shows it: read the state again. Returns a function that stops it.
   */
  onReset(listener: () => void): () => void {
    this.#resetListeners.add(listener);
    return () => this.#resetListeners.delete(listener);
  }

  /** Stops listening, and fails the calls that are open. The port stays open. */
  close(): void {
    this.#closed = true;
    clearInterval(this.#timer);
    this.#port.removeEventListener("message", this.#receive);
    for (const call of this.#calls.values()) this.#fail(call, closed());
  }

  readonly #receive = ({ data }: MessageEvent<RpcMessage | null>): void => {
    if (data?.jsonrpc !== "2.0") return;
    if (data.method === undefined) {
      this.#settle(data);
    } else if (data.id !== undefined) {
      if (!this.#server && this.#overheard.length < maxOverheard) this.#overheard.push(data);
    } else if (data.method === "event" && data.params) {
      this.#dispatch(data.params as ApiEvent);
    } else if (data.method === presence.listening && data.params) {
      this.#found((data.params as { server: string }).server);
    }
  };

  #settle({ id, result, error }: RpcMessage): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(fromRpcError(error));
    else call?.resolve(result);
  }

  #dispatch(event: ApiEvent): void {
    const last = this.#last;
    this.#last = event;
    const gap = last && (event.stream !== last.stream || event.seq !== last.seq + 1);
    // While a paired host cannot be used, reading its threads again would only fail.
    const rejoined = event.host?.state === "reachable" || event.host?.state === "none";
    if (gap || rejoined || event.type === "ready") for (const listener of this.#resetListeners) listener();
    for (const listener of this.#eventListeners) listener(event);
  }

  #found(server: string): void {
    this.#unanswered = 0;
    if (server === this.#server) return;
    this.#failSent();
    this.#server = server;
    // The page that wakes the host is the only one to hear what is posted meanwhile.
    const requests = this.#overheard.splice(0);
    if (requests.length > 0) this.#port.postMessage(notification(presence.overheard, { requests }));
    for (const call of this.#calls.values()) this.#send(call);
  }

  // Counts pings, not time, so that a computer's sleep does not look like a death.
  #watch(): void {
    if (this.#server && this.#calls.size === 0) return;
    if (this.#unanswered >= pingsUntilGone) {
      this.#server = undefined;
      this.#failSent();
    }
    // A wake that fails is tried again at the next ping.
    if (!this.#server || this.#unanswered > 0) this.#wake?.().catch(() => {});
    this.#unanswered++;
    this.#port.postMessage(notification(presence.ping));
  }

  #send(call: Call): void {
    try {
      this.#port.postMessage(call.request);
      call.sent = true;
    } catch (error) {
      this.#fail(call, new BobbinError("invalid", `The params are not JSON: ${messageOf(error)}`));
    }
  }

  #failSent(): void {
    for (const call of this.#calls.values()) if (call.sent) this.#fail(call, cutOff());
  }

  #fail(call: Call, error: BobbinError): void {
    this.#calls.delete(call.request.id);
    call.reject(error);
  }
}

function closed(): BobbinError {
  return new BobbinError("unavailable", "This client is closed. Make a new one.");
}
