import type { Image, Outcome, Page, Question, Settings } from "../../../wasm/embed/api.gen";
import type { AppCall } from "../../../wasm/embed/app";
import type { SitePassword } from "../../vault/passwords";

export type { AppCall };

/** The JSON form of transcript.Report. */
export interface Report {
  outcome: Outcome;
  /** The first line is Bobbin's own account. The rest is from the page, and the engine marks it as untrusted. */
  text?: string;
  images?: Image[];
  page?: Page;
  question?: Omit<Question, "id">;
  /** A download, for the workspace. */
  file?: { path?: string | undefined; name: string; data: string } | undefined;
  /** All of a page of which the text shows a part. */
  whole?: string | undefined;
}

/** Ends a call early, with its report. */
export class Halt extends Error {
  constructor(readonly report: Report) {
    super(report.text);
  }
}

export function failure(text: string): Halt {
  return new Halt({ outcome: "error", text });
}

/** The settings, with the paired host's origins, which count as blocked. */
export type Rules = Settings & { hosts?: string[] | undefined };

/** What a call has found out so far. */
interface Progress {
  /** Input may have reached the page, so a failure can no longer say that nothing happened. */
  inputSent: boolean;
  /** As they were last read. */
  settings?: Rules;
  /** The digest of what the call's token stood for. The token is spent by then. */
  granted?: string | undefined;
}

/** One call in progress. Every wait goes through it, so nothing more starts once it has been ended. */
export class Run {
  readonly #abort = new AbortController();
  readonly #signal: AbortSignal;
  readonly progress: Progress;

  constructor(
    readonly call: AppCall,
    readonly passwords: SitePassword[],
    /** When the call is ended, in Unix milliseconds. */
    readonly deadline: number,
    parent?: Run,
  ) {
    this.#signal = parent ? AbortSignal.any([parent.#signal, this.#abort.signal]) : this.#abort.signal;
    this.progress = parent?.progress ?? { inputSent: false };
  }

  /** For what the user asks of a tab themselves, which belongs to no thread. */
  static forUser(milliseconds: number): Run {
    return new Run({ thread: "", attempt: "", epoch: 0, name: "", args: null }, [], Date.now() + milliseconds);
  }

  /** A part of the call that can be ended alone. */
  part(): Run {
    return new Run(this.call, this.passwords, this.deadline, this);
  }

  end(reason: Error): void {
    this.#abort.abort(reason);
  }

  /** Starts work unless the call has been ended, and stops waiting for it once it is. */
  step<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const signal = this.#signal;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const onAbort = () => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
      work(signal)
        .finally(() => signal.removeEventListener("abort", onAbort))
        .then(resolve, reject);
    });
  }

  /** A step that may reach the page as input. */
  input<T>(work: () => Promise<T>): Promise<T> {
    return this.step(() => {
      this.progress.inputSent = true;
      return work();
    });
  }

  sleep(milliseconds: number): Promise<void> {
    return this.step(() => new Promise((wake) => setTimeout(wake, milliseconds)));
  }

  /** Asks until there is an answer, for so long at most, and keeps time to report. */
  async poll<T>(
    milliseconds: number,
    ask: () => Promise<T | undefined> | T | undefined,
    pause = 40,
  ): Promise<T | undefined> {
    const end = Math.min(Date.now() + milliseconds, this.deadline - REPORT_MS);
    for (;;) {
      const answer = await ask();
      if (answer !== undefined || Date.now() >= end) return answer;
      await this.sleep(pause);
    }
  }
}

const REPORT_MS = 3000;
