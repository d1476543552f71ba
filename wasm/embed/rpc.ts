import type { ApiError } from "./api.gen";

/** How every method fails. Act on `kind`; show `message`. */
export class BobbinError extends Error {
  override readonly name = "BobbinError";

  constructor(
    readonly kind: ApiError["kind"],
    message: string,
    /** The JSON-RPC error code. */
    readonly code: number = kind === "invalid" ? codes.invalidParams : codes.server,
  ) {
    super(message);
  }
}

export const codes = {
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParams: -32602,
  server: -32000,
};

/** What a client and a server need of a BroadcastChannel. */
export interface Port {
  postMessage(message: unknown): void;
  addEventListener(type: "message", listener: (event: MessageEvent) => void): void;
  removeEventListener(type: "message", listener: (event: MessageEvent) => void): void;
}

export interface RpcError {
  code: number;
  message: string;
  data: { kind: ApiError["kind"] };
}

/** Any JSON-RPC message, unchecked. */
export interface RpcMessage {
  jsonrpc?: unknown;
  id?: unknown;
  method?: unknown;
  params?: unknown;
  result?: unknown;
  error?: RpcError;
}

/** A channel drops what nobody hears, so these notifications find out who is there. */
export const presence = {
  /** From a client: is a server listening? */
  ping: "channel.ping",
  /** From a server, at its start and after each ping: `{server}`, its id. */
  listening: "channel.listening",
  /** From a client: `{requests}` that others posted while no server was known. */
  overheard: "channel.overheard",
};

export function notification(method: string, params?: unknown): RpcMessage {
  return { jsonrpc: "2.0", method, params };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toRpcError(error: unknown): RpcError {
  const { code, message, kind } = error instanceof BobbinError ? error : new BobbinError("internal", messageOf(error));
  return { code, message, data: { kind } };
}

export function fromRpcError({ code, message, data }: RpcError): BobbinError {
  return new BobbinError(data.kind, message, code);
}

export function cutOff(): BobbinError {
  return new BobbinError(
    "unavailable",
    "The engine stopped before it answered, and is starting again. Check whether this took effect before you repeat it.",
  );
}
