export interface Script {
  script: string;
  heapBytes: number;
  stackBytes: number;
}

/** A module's worker is first sent what it runs, and then each input. */
export type Order = { module: WebAssembly.Module; script: Script | undefined } | { input: Uint8Array };

/** It answers each order with an exit code or a failure, after any output. */
export type News = { stdout: Uint8Array; stderr: Uint8Array } | { code: number } | { failure: Error };

/** Where modules run. */
export interface Workers {
  /** Starts module-worker.ts. A worker that fails, or does not load, is heard as a failure. */
  start(hear: (news: News) => void): { post(order: Order, transfer: ArrayBuffer[]): void; end(): void };
  quickjs(): Promise<WebAssembly.Module>;
}

export function webWorkers(make: () => Worker, quickjs: URL): Workers {
  return {
    quickjs: () => WebAssembly.compileStreaming(fetch(quickjs)),
    start(hear) {
      const worker = make();
      worker.onmessage = ({ data }) => hear(data);
      worker.onerror = (event) => {
        event.preventDefault();
        hear({ failure: new Error(event.message || "its worker did not load") });
      };
      return {
        post: (order, transfer) => worker.postMessage(order, transfer),
        end() {
          worker.onmessage = worker.onerror = null;
          worker.terminate();
        },
      };
    },
  };
}

/** The script is module-worker.js, which has quickjs.wasm beside it. */
export function workersAt(script: string | URL): Workers {
  const url = new URL(script, location.href);
  return webWorkers(() => new Worker(url, { type: "module" }), new URL("quickjs.wasm", url));
}

const compilationsKept = 8;

/** The JavaScript half of wasm/internal/workers. `until` ends the modules that outlive their engine. */
export function modulesHost(workers: Workers, until: Promise<unknown>) {
  const compiled = new Map<string, WebAssembly.Module>();
  const open = new Set<() => void>();
  void until.then(() => {
    for (const close of open) close();
  });

  async function compile(order: Script | { digest: string; wasm: Uint8Array<ArrayBuffer> }) {
    const name = "wasm" in order ? order.digest : "quickjs.wasm";
    const module =
      compiled.get(name) ?? (await ("wasm" in order ? WebAssembly.compile(order.wasm) : workers.quickjs()));
    compiled.delete(name);
    compiled.set(name, module);
    for (const old of [...compiled.keys()].slice(0, -compilationsKept)) compiled.delete(old);
    return module;
  }

  return {
    start(order: Parameters<typeof compile>[0], write: (stdout: Uint8Array, stderr: Uint8Array) => void) {
      let answer = Promise.withResolvers<number>();
      const worker = workers.start((news) => {
        if ("code" in news) answer.resolve(news.code);
        else if ("failure" in news) answer.reject(news.failure);
        else write(news.stdout, news.stderr);
      });
      const close = () => {
        worker.end();
        open.delete(close);
      };
      open.add(close);
      compile(order)
        .then((module) => worker.post({ module, script: "wasm" in order ? undefined : order }, []))
        .catch(answer.reject);
      return {
        ready: answer.promise,
        run(input: Uint8Array<ArrayBuffer>) {
          answer = Promise.withResolvers();
          worker.post({ input }, [input.buffer]);
          return answer.promise;
        },
        close,
      };
    },
  };
}
