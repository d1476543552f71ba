import type { ApiEvent } from "../../wasm/embed/api.gen";
import { messageOf } from "../../wasm/embed/rpc";
import { EngineWorker } from "./engine-worker";

const firstPauseMilliseconds = 100;
const longestPauseMilliseconds = 30_000;
/** The longest pause while the engine does open, so that a caller never waits long for it. */
const reopenPauseMilliseconds = 2000;
const healthyMilliseconds = 10_000;
const crashesWaitedFor = 3;

/** Keeps one engine running. A call waits while it starts, and fails while it cannot. */
export class Supervisor {
  #next = Promise.withResolvers<EngineWorker>();
  #refusal: unknown;

  constructor(publish: (event: ApiEvent) => void) {
    void this.#run(publish);
  }

  async call(method: string, params: unknown): Promise<unknown> {
    if (this.#refusal) throw this.#refusal;
    return (await this.#next.promise).call(method, params);
  }

  async #run(publish: (event: ApiEvent) => void): Promise<never> {
    let pause = firstPauseMilliseconds;
    let failures = 0;
    for (;;) {
      const worker = new EngineWorker((event) => {
        // A client that hears `ready` calls at once.
        if (event.type === "ready") this.#refusal = undefined;
        publish(event);
      });
      try {
        await worker.open();
        failures = 0;
        const lived = await this.#serve(worker);
        pause = lived > healthyMilliseconds ? firstPauseMilliseconds : Math.min(2 * pause, reopenPauseMilliseconds);
      } catch (error) {
        if (++failures >= crashesWaitedFor || !worker.dead) this.#refuse(error);
        worker.end(messageOf(error));
        pause = Math.min(2 * pause, longestPauseMilliseconds);
      }
      console.warn(`The engine stopped: ${await worker.ended}`);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  /** Hands calls to the worker until it dies, and returns how long that took. */
  async #serve(worker: EngineWorker): Promise<number> {
    const started = performance.now();
    this.#next.resolve(worker);
    await worker.ended;
    this.#next = Promise.withResolvers();
    return performance.now() - started;
  }

  #refuse(error: unknown): void {
    this.#refusal = error;
    // There may be no call waiting to handle the rejection.
    this.#next.promise.catch(() => {});
    this.#next.reject(error);
    this.#next = Promise.withResolvers();
  }
}
