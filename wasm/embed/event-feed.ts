import type { ApiEvent } from "./api.gen";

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

type Open = (init: { signal: AbortSignal; headers: Record<string, string> }) => Promise<Response>;

/** A host's events. EventSource cannot send a header, and so this reads the stream itself. */
export class EventFeed {
  readonly #open: Open;
  readonly #hearing: Hearing;
  readonly #wanted: () => boolean;
  #lastId = "";
  /** The fields so far of the event that is being read. */
  #id = "";
  #data = "";
  #failures = 0;
  #pause: ReturnType<typeof setTimeout> | undefined;
  #current = new AbortController();

  /** While it is not wanted, it lets its connection go until the next start. */
  constructor(open: Open, hearing: Hearing, wanted = () => true) {
    this.#open = open;
    this.#hearing = hearing;
    this.#wanted = wanted;
  }

  /** Drops any connection, and goes on from the last event with a new one. */
  start(): void {
    this.stop();
    this.#current = new AbortController();
    void this.#follow(this.#current.signal);
  }

  stop(): void {
    this.#current.abort();
    clearTimeout(this.#pause);
  }

  #isWanted(): boolean {
    return this.#wanted() || !this.#lastId;
  }

  async #follow(replaced: AbortSignal): Promise<void> {
    while (!replaced.aborted && this.#isWanted()) {
      const error = await this.#read(replaced).catch((thrown) => thrown);
      if (replaced.aborted || !this.#isWanted()) return;
      // One break is no news.
      if (++this.#failures > 1) this.#hearing.trouble(error);
      if (replaced.aborted) return;
      await new Promise((resume) => {
        this.#pause = setTimeout(resume, Math.min(100 * 2 ** this.#failures, longestPauseMilliseconds));
      });
    }
  }

  async #read(replaced: AbortSignal): Promise<void> {
    const silent = new AbortController();
    const wait = () => setTimeout(() => silent.abort(), silenceMilliseconds);
    let timer = wait();
    try {
      const signal = AbortSignal.any([replaced, silent.signal]);
      const response = await this.#open({ signal, headers: { "Last-Event-ID": this.#lastId } });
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
