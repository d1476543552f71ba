// The requests of a session: what is added to them, and what their responses mean.
import { MCPError } from "../../wasm/embed";
import { bare, fetchPastSpentConnections } from "../../wasm/embed/http";
import type { SignIns } from "./oauth";
import type { Records, ServerRecord } from "./records";
import { blank } from "./secrets";

/** api.MaxMCPResultBytes. */
const mostBytes = 8 << 20;
const mostQuoted = 300;

export class RedirectError extends Error {}

export class Wire {
  readonly #key: string;
  readonly #records: Records;
  readonly #signIns: SignIns;
  /** The record that the last request went with. */
  record: ServerRecord;

  constructor(key: string, record: ServerRecord, records: Records, signIns: SignIns) {
    this.#key = key;
    this.record = record;
    this.#records = records;
    this.#signIns = signIns;
  }

  async fetch(url: string | URL, init: RequestInit): Promise<Response> {
    // Bobbin listens for nothing between requests.
    if (init.method === "GET" && !new Headers(init.headers).has("last-event-id"))
      return new Response(null, { status: 405 });
    let { response, token } = await this.#send(url, init);
    // A server that answers 401 has done nothing.
    if (response.status === 401 && token && (await this.#signIns.renew(this.#key, token))) {
      ({ response } = await this.#send(url, init));
    }
    if (response.type === "opaqueredirect") throw new RedirectError("it redirects; give the URL that it leads to");
    const limited = await withinLimit(response);
    if (response.ok || init.method !== "POST") return limited;
    throw await this.#refusal(limited);
  }

  async #send(url: string | URL, init: RequestInit) {
    // Read each time, so that locking the vault holds for an open session too.
    this.record = await this.#records.read(this.#key);
    const headers = headersOf(this.record);
    for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
    const token = this.record.grant?.tokens?.access_token;
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const response = await fetchPastSpentConnections(url, { ...init, ...bare, headers }).catch(() => {
      throw new Error("no response came");
    });
    return { response, token };
  }

  async #refusal(response: Response): Promise<Error> {
    const { status } = response;
    const said = blank(await response.text().catch(() => ""), this.record).trim();
    const detail = `HTTP ${status}${/^[^<]/.test(said) ? `: ${said.slice(0, mostQuoted)}` : ""}`;
    if (status !== 401 && status !== 403) return status < 500 ? new MCPError("refused", detail) : new Error(detail);
    this.#signIns.noteChallenge(this.#key, response);
    return new MCPError("unauthorized", detail);
  }
}

function headersOf(record: ServerRecord): Headers {
  try {
    return new Headers(record.headers);
  } catch {
    // The browser's own message could quote a token.
    throw new MCPError("unauthorized", "a header has a character that HTTP cannot carry, so add it again");
  }
}

async function withinLimit(response: Response): Promise<Response> {
  if (!response.body || response.status === 204) return response;
  const body = response.body.pipeThrough(limit());
  const streams = response.headers.get("content-type")?.includes("event-stream");
  // json() and text() would hide why the body failed.
  return new Response(streams ? body : new Blob(await Array.fromAsync(body)), response);
}

function limit(): TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>> {
  let size = 0;
  return new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > mostBytes) throw new MCPError("oversized");
      output.enqueue(chunk);
    },
  });
}
