import type { Outcome, Page, Question } from "../../../wasm/embed/api.gen";

/** The JSON form of port.AppCall. */
export interface AppCall {
  thread: string;
  attempt: string;
  epoch: number;
  name: string;
  args: unknown;
  shared?: { tab: number; message: number };
  approval?: string;
}

/** The JSON form of transcript.Report. */
export interface Report {
  outcome: Outcome;
  /** The first line is Bobbin's own account. The rest is from the page, and the engine marks it as untrusted. */
  text?: string;
  page?: Page;
  question?: Omit<Question, "id">;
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

/** One call in progress. Every wait goes through it, so nothing more starts once it has been ended. */
export class Run {
  /** Input may have reached the page, so a failure can no longer say that nothing happened. */
  inputSent = false;
  readonly #abort = new AbortController();

  constructor(
    readonly call: AppCall,
    /** When the call is ended, in Unix milliseconds. */
    readonly deadline: number,
  ) {}

  end(outcome: Outcome, text: string): void {
    this.#abort.abort(new Halt({ outcome, text }));
  }

  /** Starts work unless the call has been ended, and stops waiting for it once it is. */
  step<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.#abort;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const onAbort = () => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
      work()
        .finally(() => signal.removeEventListener("abort", onAbort))
        .then(resolve, reject);
    });
  }

  sleep(milliseconds: number): Promise<void> {
    return this.step(() => new Promise((wake) => setTimeout(wake, milliseconds)));
  }
}
