import { blankStream, blankText, spellingsOf } from "./blank";
import { BobbinError, messageOf } from "./rpc";
import type { Spool } from "./spool";

/** A connection's key, and the only origin that it may be sent to. */
export interface Key {
  origin: string;
  key: string;
}

/** Looks up a connection's key, for one request. If the key is locked away, it throws a BobbinError of the kind `locked`. */
export type KeySource = (connection: string) => Key | undefined | Promise<Key | undefined>;

/** Looks up the token of the paired host at an origin, as a KeySource does a key. */
export type TokenSource = (origin: string) => ReturnType<KeySource>;

/** Looks up the secret of the HTTP grant with a prefix, as a KeySource does a key. */
export type GrantSource = (prefix: string) => ReturnType<KeySource>;

/** The JSON of port.HTTPRequest. */
interface RequestHead {
  method: string;
  url: string;
  header?: Record<string, string>;
  secret?: { connection: string; host?: boolean; grant?: string; name: string; prefix?: string };
  alone?: boolean;
}

/** Says why a fetch failed: with a NotSentError only if the request never reached a server. */
export type Explain = (origin: string, signal: AbortSignal, error: unknown) => Promise<Error>;

export class NotSentError extends Error {
  override readonly name = "NotSentError";
}

class LockedError extends Error {
  override readonly name = "LockedError";
}

export const bare: RequestInit = {
  credentials: "omit",
  redirect: "manual",
  cache: "no-store",
  referrerPolicy: "no-referrer",
};
const probeMilliseconds = 10_000;
const mostKeptConnections = 6;
const redirectStatus = 302;
const leastSpooled = 256 << 10;

/**
 * The extension asks for `Connection: close`. A server in Node that streams answers `keep-alive` even so, and then
 * refuses unread whatever Chromium sends next on that connection. Each such refusal uses up one of those that it has kept.
 */
export async function fetchPastSpentConnections(request: Request | URL | string, init: RequestInit): Promise<Response> {
  for (let spent = 0; ; spent++) {
    const response = await fetch(request, init);
    const unread = response.status === 400 && [...response.headers].join() === "connection,close";
    if (!unread || spent === mostKeptConnections) return response;
  }
}

/** The JavaScript half of wasm/internal/fetch. */
export function httpHost(
  keys: KeySource,
  tokens?: TokenSource,
  spool?: Spool,
  grants?: GrantSource,
  explain: Explain = probe,
) {
  return async (encoded: string, body: Uint8Array<ArrayBuffer>, signal: AbortSignal) => {
    const head: RequestHead = JSON.parse(encoded);
    const { request, spellings } = await prepare(head, keys, tokens, grants).catch((error) => {
      const locked = error instanceof BobbinError && error.kind === "locked";
      throw new (locked ? LockedError : NotSentError)(messageOf(error));
    });
    const sent = Promise.withResolvers<void>();
    // A full disk must not keep a call from the host.
    const spooled =
      head.secret?.host && body.length > leastSpooled && (await spool?.(body, sent.promise).catch(() => {}));
    const response = await fetchPastSpentConnections(request, {
      ...bare,
      signal,
      body: spooled || (body.length > 0 ? body : null),
    })
      .finally(sent.resolve)
      .catch(async (error) => {
        if (head.alone && explain === probe && !signal.aborted)
          throw new Error("no response came, and the browser does not say whether it was sent");
        throw signal.aborted ? error : await explain(new URL(request.url).origin, signal, error);
      });
    const stream = response.body ?? new Blob().stream();
    const header = Array.from(response.headers, ([name, value]) => [name, blankText(value, spellings)]);
    return {
      // fetch hides a redirect's own status.
      status: response.type === "opaqueredirect" ? redirectStatus : response.status,
      header: JSON.stringify(Object.fromEntries(header)),
      body: (spellings.length > 0 ? stream.pipeThrough(blankStream(spellings)) : stream).getReader(),
    };
  };
}

async function prepare(
  { method, url, header, secret }: RequestHead,
  keys: KeySource,
  tokens?: TokenSource,
  grants?: GrantSource,
) {
  const request = new Request(url, { method, headers: header });
  const { origin } = new URL(url);
  if (!secret) return { request, spellings: [] };
  const { connection, host, grant } = secret;
  const saved = await (grant ? grants?.(grant) : host ? tokens?.(origin) : keys(connection));
  if (grant && !saved) throw new Error(`the user has saved no secret for the grant ${grant}`);
  if (!saved) return { request, spellings: [] };
  if (new URL(saved.origin).origin !== origin) {
    throw new Error(`the key was saved for ${saved.origin}, not for ${origin}; enter it again to use it there`);
  }
  try {
    request.headers.set(secret.name, (secret.prefix ?? "") + saved.key);
  } catch {
    // The browser's own message could quote the key.
    throw new Error("the key has a character that a header cannot carry; enter it again");
  }
  return { request, spellings: spellingsOf(saved.key) };
}

/** Saves a connection's key on the host that a token is for, and keeps it out of the engine. */
export async function sendKey(token: Key, connection: string, key: string): Promise<void> {
  const response = await fetch(`${token.origin}/v1/keys.put`, {
    ...bare,
    method: "POST",
    headers: { Authorization: `Bearer ${token.key}`, "Content-Type": "application/json" },
    body: JSON.stringify({ connection, key }),
    signal: AbortSignal.timeout(probeMilliseconds),
  }).catch(() => undefined);
  // The answer is not passed on, as it could quote the key.
  if (!response?.ok) {
    throw new BobbinError(
      "unavailable",
      "The connection was copied, but the host did not take its key. Copy it again.",
    );
  }
}

// fetch fails in the same way whether a connection was refused or was cut after the request
// went out. A server that answers a request with no key and no body may have got the first.
async function probe(origin: string, signal: AbortSignal): Promise<Error> {
  try {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(probeMilliseconds)]);
    await fetch(origin, { ...bare, method: "HEAD", signal: limit });
    return new Error(`the connection to ${origin} ended before any response`);
  } catch {
    return new NotSentError("no connection could be made");
  }
}
