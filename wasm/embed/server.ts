import { type ApiEvent, limits } from "./api.gen";
import { checkJSON } from "./json";
import { BobbinError, codes, notification, type Port, presence, type RpcMessage, toRpcError } from "./rpc";

/** Runs a method whose name and params nobody has checked yet, beyond their being JSON. */
export type Handler = (method: string, params: unknown) => Promise<unknown>;

const overheardMilliseconds = 30_000;

/** Answers the JSON-RPC requests on a port, for Client or for any program that posts them. */
export class Server {
  readonly #port: Port;
  readonly #handler: Handler;
  readonly #listening = notification(presence.listening, { server: crypto.randomUUID() });
  /** The ids heard so far, for as long as a client may still pass on what it overheard. */
  #early: Set<unknown> | undefined = new Set();
  readonly #timer = setTimeout(() => {
    this.#early = undefined;
  }, overheardMilliseconds);

  constructor(port: Port, handler: Handler) {
    this.#port = port;
    this.#handler = handler;
    port.addEventListener("message", this.#hear);
    port.postMessage(this.#listening);
  }

  /** Stops answering. The port stays open. */
  close(): void {
    clearTimeout(this.#timer);
    this.#port.removeEventListener("message", this.#hear);
  }

  readonly #hear = ({ data }: MessageEvent): void => this.#receive(data);

  /** Sends an event to every client. */
  publish(event: ApiEvent): void {
    this.#port.postMessage(notification("event", event));
  }

  #receive(data: unknown): void {
    const message: RpcMessage = typeof data === "object" && data !== null ? data : {};
    if (message.method === undefined && ("result" in message || "error" in message)) return;
    switch (message.id === undefined && message.method) {
      case "event":
      case presence.listening:
        return;
      case presence.ping:
        this.#port.postMessage(this.#listening);
        return;
      case presence.overheard:
        this.#catchUp(Object(message.params).requests);
        return;
      default:
        void this.#answer(message);
    }
  }

  #catchUp(requests: unknown): void {
    if (!this.#early || !Array.isArray(requests)) return;
    for (const request of requests) if (!this.#early.has(request?.id)) this.#receive(request);
  }

  async #answer(message: RpcMessage): Promise<void> {
    const id = isId(message.id) ? message.id : null;
    const reply = (outcome: RpcMessage) => this.#port.postMessage({ jsonrpc: "2.0", id, ...outcome });
    this.#early?.add(id);
    const fault = faultOf(message);
    if (fault) return reply({ error: toRpcError(new BobbinError("invalid", fault, codes.invalidRequest)) });
    const outcome = await this.#run(message.method as string, message.params ?? {});
    if (message.id !== undefined) reply(outcome);
  }

  async #run(method: string, params: unknown): Promise<RpcMessage> {
    try {
      checkJSON(params);
      return { result: await this.#handler(method, params) };
    } catch (error) {
      return { error: toRpcError(error) };
    }
  }
}

function isId(id: unknown): boolean {
  return Number.isFinite(id) || (typeof id === "string" && id.length <= limits.nameBytes);
}

function faultOf({ jsonrpc, id, method }: RpcMessage): string | undefined {
  if (id != null && !isId(id)) return `The request's "id" must be a short string or a number.`;
  // The browser delivers null in place of a message that nests too deep for it to copy.
  if (jsonrpc !== "2.0")
    return `A request must be one object with "jsonrpc": "2.0", not text, a batch or deeply nested.`;
  if (typeof method !== "string" || method.length > limits.nameBytes)
    return `The request needs a "method", as a string.`;
  return undefined;
}
