import { EventFeed, type Hearing } from "../../wasm/embed/event-feed";
import { unanswered } from "../../wasm/embed/host-errors";
import { BobbinError } from "../../wasm/embed/rpc";
import { eventsPath, request } from "./session";

/** The host's events, for a tab. */
export class EventStream {
  readonly #feed: EventFeed;
  #leads = false;

  constructor(hearing: Hearing) {
    this.#feed = new EventFeed(
      (init) => request(eventsPath, init),
      { ...hearing, trouble: (error) => hearing.trouble(explain(error)) },
      () => !document.hidden || this.#leads,
    );
    // Where a phone has slept, the old connection may be dead and not know it.
    document.addEventListener("visibilitychange", () => this.#feed.start());
    addEventListener("online", () => this.#feed.start());
    this.#feed.start();
  }

  /** A browser opens six connections to a host at most, so of the hidden tabs only the one that leads listens. */
  lead(): void {
    this.#leads = true;
    if (document.hidden) this.#feed.start();
  }
}

function explain(error: unknown): unknown {
  if (error instanceof BobbinError && error !== unanswered) return error;
  return new Error("The host cannot be reached. Bobbin keeps trying.");
}
