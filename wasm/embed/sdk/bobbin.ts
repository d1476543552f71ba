import type { CreateParams, Methods } from "../api.gen";
import type { Port } from "../rpc";
import { type Handler, Server } from "../server";
import type { MessageChannelEnd } from "./connect";
import type { Events, EventsOptions, Hub } from "./events";
import { ThreadHandle } from "./thread";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Results<M extends Method> = Methods[M]["result"];

/** @internal */
export interface Transport {
  call<M extends Method>(method: M, params: Params<M>): Promise<Results<M>>;
  close(): Promise<void> | void;
}

/** A client of API v1, whether the engine is here, in a worker or on a host. It never sends a call twice. */
export class Bobbin {
  readonly #transport: Transport;
  readonly #hub: Hub;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(transport: Transport, hub: Hub) {
    this.#transport = transport;
    this.#hub = hub;
  }

  /** Runs any method. It fails with a BobbinError. */
  call<M extends Method>(method: M, params: Params<M>): Promise<Results<M>> {
    return this.#transport.call(method, params);
  }

  async createThread(params: CreateParams): Promise<ThreadHandle> {
    return this.thread((await this.call("threads.create", params)).id);
  }

  /** A thread by its id, which the first call checks. */
  thread(id: string): ThreadHandle {
    return new ThreadHandle(id, this, this.#hub);
  }

  /** Every event from now on. It ends at close, and throws if the engine is lost for good. */
  events(options?: EventsOptions): Events {
    return this.#hub.listen(options);
  }

  /** Answers the clients that `connect({ port })` makes at the port's other end, until it closes. */
  serve(port: MessageChannelEnd): void {
    const server = new Server(
      port as Port,
      ((method, params) => this.call(method as Method, params as never)) as Handler,
    );
    void (async () => {
      for await (const event of this.events()) server.publish(event);
    })()
      // Its clients wait for the next engine.
      .catch(() => {})
      .finally(() => server.close());
  }

  /** Stops an engine that `open` started, and frees its store. After `connect`, it only disconnects. */
  close(): Promise<void> {
    this.#hub.end();
    this.#closed ??= Promise.resolve(this.#transport.close());
    return this.#closed;
  }
}
