// Remembers a tab's requests and console messages, for as long as the debugger hears them.
import type { Protocol } from "devtools-protocol";
import { plainHeaders } from "./credentials";
import type { Heard, Session } from "./session";

const REQUESTS_KEPT = 200;
const MESSAGES_KEPT = 200;
const TABS_KEPT = 10;
/** A longer body is left out whole, since a cut could leave half of a password where no search finds it. */
const LONGEST_BODY = 200_000;
const ASSETS = new Set(["Image", "Font", "Media", "Stylesheet", "Script", "Manifest", "Preflight"]);

export interface Exchange {
  number: number;
  method: string;
  url: string;
  /** The document that made it. */
  from: string;
  /** A file that a page is built of, which matters only if it failed. */
  asset: boolean;
  status?: number;
  failure?: string;
  sent: string[];
  received: string[];
}

export interface Message {
  level: string;
  text: string;
  url: string;
}

const logs = new Map<number, Log>();

export function logOf(tabId: number): Log {
  const log = logs.get(tabId) ?? new Log();
  logs.delete(tabId);
  logs.set(tabId, log);
  if (logs.size > TABS_KEPT) logs.delete(logs.keys().next().value ?? tabId);
  return log;
}

export function forgetLog(tabId: number): void {
  logs.delete(tabId);
}

const bodyLines = (body: string | undefined) =>
  body ? ["", body.length > LONGEST_BODY ? "(The body is too long to keep.)" : body] : [];

class Log {
  readonly exchanges = new Map<string, Exchange>();
  /** By their time and text, as the browser tells of old ones again at each attachment. */
  readonly messages = new Map<string, Message>();
  /** What the tab's password fields have held. */
  readonly passwords = new Set<string>();
  #count = 0;

  hear(event: Heard, session: Session): void {
    const exchange = this.exchanges.get((event.params as { requestId?: string } | undefined)?.requestId ?? "");
    switch (event.method) {
      case "Network.requestWillBeSent":
        this.#begin(event.params, exchange);
        return;
      case "Network.responseReceived":
        if (exchange)
          [exchange.status, exchange.received] = [
            event.params.response.status,
            plainHeaders(event.params.response.headers),
          ];
        return;
      case "Network.loadingFailed":
        if (exchange && !exchange.status) exchange.failure = event.params.errorText;
        return;
      case "Network.loadingFinished":
        if (exchange && !exchange.asset) this.#fetchBody(exchange, session, event.params, event.from);
        return;
      case "Log.entryAdded":
        this.#say(event.params.entry.timestamp, { url: "", ...event.params.entry });
        return;
      case "Runtime.consoleAPICalled": {
        const { timestamp, type, args, stackTrace } = event.params;
        this.#say(timestamp, {
          level: type,
          text: args.map(describe).join(" "),
          url: stackTrace?.callFrames[0]?.url ?? "",
        });
        return;
      }
      case "Runtime.exceptionThrown": {
        const { exception, text, url = "" } = event.params.exceptionDetails;
        this.#say(event.params.timestamp, {
          level: "error",
          text: `${text} ${exception ? describe(exception) : ""}`,
          url,
        });
        return;
      }
      default:
    }
  }

  #begin(
    { requestId, request, type, documentURL, redirectResponse }: Protocol.Network.RequestWillBeSentEvent,
    redirected?: Exchange,
  ): void {
    if (!/^https?:/.test(request.url)) return;
    if (redirected)
      this.exchanges.set(`${requestId} ${redirected.number}`, { ...redirected, status: redirectResponse?.status });
    const headers = plainHeaders(request.headers);
    // The fields of a multipart body are not named in a way that the search for credentials knows.
    const body = headers.some((header) => header.includes("multipart/"))
      ? "(The body is multipart, and is not kept.)"
      : request.postData;
    const { method, url } = request;
    const exchange = {
      number: ++this.#count,
      method,
      url,
      from: documentURL,
      asset: ASSETS.has(type ?? ""),
      received: [],
    };
    this.exchanges.set(requestId, { ...exchange, sent: [...headers, ...bodyLines(body)] });
    if (this.exchanges.size <= REQUESTS_KEPT) return;
    const all = [...this.exchanges];
    this.exchanges.delete((all.find(([, old]) => old.asset && old.status === 200) ?? all[0])?.[0] ?? "");
  }

  // The browser forgets a body when the debugger leaves.
  #fetchBody(
    exchange: Exchange,
    session: Session,
    { requestId, encodedDataLength }: Protocol.Network.LoadingFinishedEvent,
    from?: string,
  ): void {
    const type = exchange.received.find((header) => header.startsWith("content-type")) ?? "";
    if (!/json|text\/(plain|csv)|xml|urlencoded/.test(type) || encodedDataLength > LONGEST_BODY) return;
    session.command("Network.getResponseBody", { requestId }, from).then(
      ({ body, base64Encoded }) => exchange.received.push(...bodyLines(base64Encoded ? undefined : body)),
      () => {},
    );
  }

  #say(time: number, { level, text, url }: Message): void {
    if (text.length > LONGEST_BODY) return;
    this.messages.set(`${time} ${text}`, { level, text, url });
    if (this.messages.size > MESSAGES_KEPT) this.messages.delete(this.messages.keys().next().value ?? "");
  }
}

function describe({ value, description, preview, subtype, type }: Protocol.Runtime.RemoteObject): string {
  if (!preview || subtype === "error") return description ?? (type === "undefined" ? type : String(value));
  // The browser shortens a long text in the middle, which could cut a password in two.
  const whole = (text = "") => (text.includes("…") ? "(long text)" : text);
  const entries = preview.properties.map(({ name, value }) => [name, whole(value)]);
  return JSON.stringify(subtype === "array" ? entries.map(([, item]) => item) : Object.fromEntries(entries));
}
