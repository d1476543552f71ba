import {
  Client,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { MCPError, type MCPSession } from "../../wasm/embed";
import { messageOf } from "../../wasm/embed/rpc";
import { blank, blankJSON } from "./secrets";
import { RedirectError, type Wire } from "./wire";

/** The engine keeps the time. */
const timeout = 2 ** 31 - 1;
const closeMilliseconds = 5000;

/** The engine reads results itself, so that one odd tool does not spoil a list. */
const asItCame: StandardSchemaV1 = { "~standard": { version: 1, vendor: "bobbin", validate: (value) => ({ value }) } };

export async function openSession(wire: Wire, version: string, signal: AbortSignal): Promise<MCPSession> {
  const url = new URL(wire.record.url);
  return connect(url, wire, version, signal).catch((error) => {
    if (!(error instanceof RedirectError)) throw error;
    // fetch hides where a redirect leads. Mostly it adds or drops the last slash.
    url.pathname = url.pathname.endsWith("/") ? url.pathname.slice(0, -1) : `${url.pathname}/`;
    return connect(url, wire, version, signal).catch((next) => {
      throw next.fault === "unauthorized" ? next : error;
    });
  });
}

async function connect(url: URL, wire: Wire, version: string, signal: AbortSignal): Promise<MCPSession> {
  // "follow" leaves redirects to the wire, which follows none.
  const transport = new Transport(url, { fetch: (to, init = {}) => wire.fetch(to, init), redirectPolicy: "follow" });
  const client = new Client({ name: "bobbin", version });
  const explain = (error: unknown) => Promise.reject(explained(error, wire));
  await client.connect(transport, { signal, timeout }).catch(explain);
  return {
    async request(method, params, signal) {
      if (method === "tools/list" && !client.getServerCapabilities()?.tools) return "{}";
      const request = { method, params: JSON.parse(params, keepDigits) };
      const result = await client.request(request, asItCame, { signal, timeout }).catch(explain);
      return blankJSON(result, wire.record);
    },
    close() {
      const waited = new Promise((resolve) => setTimeout(resolve, closeMilliseconds));
      // The server forgets the session by itself in time.
      void Promise.race([transport.terminateSession().catch(() => {}), waited]).then(() => client.close());
    },
  };
}

/** An id beyond 2^53 would be rounded to another's. */
function keepDigits(_: string, value: unknown, { source }: { source?: string } = {}): unknown {
  return typeof value === "number" && source && Math.abs(value) > Number.MAX_SAFE_INTEGER
    ? JSON.rawJSON(source)
    : value;
}

/** Fails a request whose stream has ended for good, and ends the stream of one that was cancelled. The SDK would wait for both. */
class Transport extends StreamableHTTPClientTransport {
  /** The requests that have no answer yet, by id. */
  readonly #open = new Map<unknown, { stream: AbortController; trouble?: unknown }>();

  // The SDK's client calls these before its own.
  override onmessage = (message: JSONRPCMessage) => {
    if (!("method" in message)) this.#open.delete(message.id);
  };

  /** It does not say whose stream is at fault. */
  override onerror = (error: Error) => {
    const trouble = error.cause instanceof MCPError ? error.cause : error;
    if (!isUnreadable(trouble) && !(trouble instanceof MCPError && trouble.fault === "oversized")) return;
    for (const request of this.#open.values()) request.trouble = trouble;
  };

  override send(message: JSONRPCMessage): Promise<void> {
    if (!isJSONRPCRequest(message)) {
      const cancelled = "method" in message ? message.params?.requestId : undefined;
      this.#open.get(cancelled)?.stream.abort();
      this.#open.delete(cancelled);
      return super.send(message);
    }
    const stream = new AbortController();
    this.#open.set(message.id, { stream });
    return new Promise((resolve, reject) => {
      const end = (error?: unknown) => {
        const unanswered = this.#open.get(message.id);
        if (!this.#open.delete(message.id)) resolve();
        else reject(error ?? unanswered?.trouble ?? new Error("the connection ended before an answer"));
      };
      super.send(message, { requestSignal: stream.signal, onRequestStreamEnd: end }).catch(end);
    });
  }
}

function isUnreadable(error: unknown): boolean {
  if (error instanceof SdkError) {
    return error.code === SdkErrorCode.ClientHttpUnexpectedContent || error.code === SdkErrorCode.InvalidResult;
  }
  return error instanceof SyntaxError || (error instanceof Error && error.name.endsWith("ZodError"));
}

function explained(error: unknown, wire: Wire): Error {
  if (error instanceof MCPError || error instanceof RedirectError) return error;
  if (isUnreadable(error)) return new MCPError("malformed", "it is not a message of MCP");
  const detail = blank(messageOf(error), wire.record);
  return error instanceof ProtocolError ? new MCPError("answered", detail) : new Error(detail);
}
