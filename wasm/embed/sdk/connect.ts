import { Client } from "../client";
import { EventFeed } from "../event-feed";
import { errorIn, throwUnanswered, unanswered } from "../host-errors";
import { encodeJSON } from "../json";
import { BobbinError, type Port } from "../rpc";
import { tidyKey } from "../tidy";
import { Bobbin } from "./bobbin";
import { Hub } from "./events";

export interface HostAddressAndToken {
  /** What `bobbin serve` prints, with or without /v1. */
  url: string;
  /** What `bobbin token new NAME` prints. */
  token: string;
}

/** A Worker, a worker's `self`, a BroadcastChannel or a MessagePort that has been started. */
export interface MessageChannelEnd {
  postMessage(message: unknown): void;
  addEventListener(type: "message", listener: (event: unknown) => void): void;
  removeEventListener(type: "message", listener: (event: unknown) => void): void;
}

/** Reaches an engine elsewhere: a host's /v1, or one that `Bobbin.serve` offers on a port. It resolves once that answers. */
export async function connect(to: HostAddressAndToken | { port: MessageChannelEnd }): Promise<Bobbin> {
  return "port" in to ? overPort(to.port) : overHTTP(to);
}

async function overPort(port: MessageChannelEnd): Promise<Bobbin> {
  const [client, hub] = [new Client(port as Port), new Hub()];
  let missed = false;
  client.onReset(() => {
    missed = true;
  });
  client.onEvent((event) => {
    if (missed && event.type !== "ready") hub.publish({ type: "ready", stream: event.stream, seq: event.seq - 1 });
    missed = false;
    hub.publish(event);
  });
  await client.call("meta.get", {}).catch((error) => {
    client.close();
    throw error;
  });
  return new Bobbin(client, hub);
}

async function overHTTP(address: HostAddressAndToken): Promise<Bobbin> {
  const [host, hub, opened] = [new RemoteHost(address), new Hub(), Promise.withResolvers<void>()];
  const feed = new EventFeed((init) => host.request("events", init), {
    opened: opened.resolve,
    event: (event) => hub.publish(event),
    trouble(error) {
      opened.reject(error);
      // Any other failure may pass, as when the host starts again.
      if (!(error instanceof BobbinError) || (error.kind !== "unauthorized" && error.kind !== "forbidden")) return;
      feed.stop();
      hub.end(error);
    },
  });
  const close = () => {
    feed.stop();
    host.close();
  };
  feed.start();
  await opened.promise.catch((error) => {
    close();
    throw error instanceof BobbinError && error !== unanswered
      ? error
      : new BobbinError(
          "unavailable",
          `No Bobbin answers at ${host.base}. Start it with \`bobbin serve\`, or check the URL.`,
        );
  });
  return new Bobbin({ call: (method, params) => host.call(method, params), close }, hub);
}

class RemoteHost {
  readonly base: string;
  readonly #token: string;
  readonly #open = new AbortController();

  constructor({ url, token }: HostAddressAndToken) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new BobbinError("invalid", 'The "url" must start with http:// or https://, and hold no password.');
    }
    this.base = `${parsed.origin}${parsed.pathname.replace(/(\/v1)?\/?$/, "")}/v1`;
    try {
      this.#token = tidyKey(token ?? "");
    } catch {
      throw new BobbinError(
        "invalid",
        'The "token" is missing or is no token. Give what `bobbin token new NAME` prints.',
      );
    }
  }

  async call<R>(method: string, params: unknown): Promise<R> {
    if (this.#open.signal.aborted) throw new BobbinError("unavailable", "This client is closed. Connect again.");
    const body = encodeJSON(params ?? {}) as Uint8Array<ArrayBuffer>;
    // fetch would leave a listener on a signal that outlives the call.
    const init = { method: "POST", body, signal: AbortSignal.any([this.#open.signal]) };
    return (await this.request(encodeURIComponent(method), init)).json().catch(throwUnanswered);
  }

  async request(path: string, init: RequestInit & { headers?: Record<string, string> }): Promise<Response> {
    const headers = { ...init.headers, Authorization: `Bearer ${this.#token}` };
    const response = await fetch(`${this.base}/${path}`, { ...init, headers, redirect: "manual" }).catch(
      throwUnanswered,
    );
    if (response.ok) return response;
    const error = await errorIn(response);
    if (error) throw error;
    throw new BobbinError(
      "unavailable",
      `${this.base} gave HTTP ${response.status}, and no answer of Bobbin's. Check the URL and any proxy.`,
    );
  }

  close(): void {
    this.#open.abort();
  }
}
