import type { ApiEvent } from "../../wasm/embed/api.gen";
import { BobbinError } from "../../wasm/embed/rpc";
import { eventsPath, request, unanswered } from "./session";

/** The host sends something every 15 seconds. */
const silenceMilliseconds = 40_000;
const longestPauseMilliseconds = 8000;

export interface Hearing {
  /** From here on, no event is missed unnoticed. */
  opened(): void;
  /** After a gap, it is one of the type `ready`. */
  event(event: ApiEvent): void;
  trouble(error: unknown): void;
}

/** The host's events. EventSource cannot send the proof, and so this reads the stream itself. */
export class EventStream {
  readonly #hearing: Hearing;
  #lastId = "";
  /** The fields so far of the event that is being read. */
  #id = "";
  #data = "";
  #failures = 0;
  #leads = false;
  #current = new AbortController();

  constructor(hearing: Hearing) {
    this.#hearing = hearing;
    document.addEventListener("visibilitychange", () => this.#restart());
    addEventListener("online", () => this.#restart());
    this.#restart();
  }

  /** A browser opens six connections to a host at most, so of the hidden tabs only the one that leads listens. */
  lead(): void {
    this.#leads = true;
    if (document.hidden) this.#restart();
  }

  /** Where a phone has slept, the old connection may be dead and not know it. */
  #restart(): void {
    this.#current.abort();
    this.#current = new AbortController();
    void this.#follow(this.#current.signal);
  }

  #isWanted(): boolean {
    return !document.hidden || this.#leads || !this.#lastId;
  }

  async #follow(replaced: AbortSignal): Promise<void> {
    while (!replaced.aborted && this.#isWanted()) {
      const error = await this.#read(replaced).catch((thrown) => thrown);
      if (replaced.aborted || !this.#isWanted()) return;
      // One break is no news.
      if (++this.#failures > 1) this.#hearing.trouble(explain(error));
      await new Promise((resume) => setTimeout(resume, Math.min(100 * 2 ** this.#failures, longestPauseMilliseconds)));
    }
  }

  async #read(replaced: AbortSignal): Promise<void> {
    const silent = new AbortController();
    const wait = () => setTimeout(() => silent.abort(), silenceMilliseconds);
    let timer = wait();
    try {
      const signal = AbortSignal.any([replaced, silent.signal]);
      const response = await request(eventsPath, { signal, headers: { "Last-Event-ID": this.#lastId } });
      const pieces = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let line = ""; pieces && this.#isWanted(); ) {
        const { value } = await pieces.read();
        if (value === undefined || replaced.aborted) return;
        clearTimeout(timer);
        timer = wait();
        const [rest = "", ...begun] = value.split("\n");
        line += rest;
        for (const next of begun) {
          this.#take(line);
          line = next;
        }
      }
    } finally {
      clearTimeout(timer);
      silent.abort();
    }
  }

  #take(line: string): void {
    if (line.startsWith("id: ")) [this.#id, this.#data] = [line.slice(4), ""];
    if (line.startsWith("data: ")) this.#data = line.slice(6);
    if (line || !this.#id) return;
    // A stream starts with an id alone, and a reset has no type.
    const event: Partial<ApiEvent> | undefined = this.#data ? JSON.parse(this.#data) : undefined;
    const [stream = "", seq] = this.#id.split(":");
    const missed = event ? !event.type : this.#failures > 0;
    [this.#lastId, this.#id, this.#failures] = [this.#id, "", 0];
    if (!event) this.#hearing.opened();
    if (missed) this.#hearing.event({ type: "ready", stream, seq: Number(seq) });
    else if (event) this.#hearing.event(event as ApiEvent);
  }
}

function explain(error: unknown): unknown {
  if (error instanceof BobbinError && error !== unanswered) return error;
  return new Error("The host cannot be reached. Bobbin keeps trying.");
}
