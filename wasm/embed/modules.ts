export interface Script {
  script: string;
  heapBytes: number;
  stackBytes: number;
}

/** A module's worker is first sent what it runs, and then each input. */
export type Order = { module: WebAssembly.Module; script: Script | undefined } | { input: Uint8Array };

/** It answers each order with an exit code or a failure, after any output. */
export type News = { stdout: Uint8Array; stderr: Uint8Array } | { code: number } | { failure: Error };

const compilationsKept = 8;

/** The JavaScript half of wasm/internal/workers. `until` ends the modules that outlive their engine. */
export function modulesHost(script: string | URL, until: Promise<unknown>) {
  const compiled = new Map<string, WebAssembly.Module>();
  const open = new Set<() => void>();
  void until.then(() => {
    for (const close of open) close();
  });

  async function compile(order: Script | { digest: string; wasm: Uint8Array<ArrayBuffer> }) {
    const name = "wasm" in order ? order.digest : "quickjs.wasm";
    const module =
      compiled.get(name) ??
      (await ("wasm" in order
        ? WebAssembly.compile(order.wasm)
        : WebAssembly.compileStreaming(fetch(new URL(name, new URL(script, location.href))))));
    compiled.delete(name);
    compiled.set(name, module);
    for (const old of [...compiled.keys()].slice(0, -compilationsKept)) compiled.delete(old);
    return module;
  }

  return {
    start(order: Parameters<typeof compile>[0], write: (stdout: Uint8Array, stderr: Uint8Array) => void) {
      const worker = new Worker(script, { type: "module" });
      let answer = Promise.withResolvers<number>();
      worker.onmessage = ({ data }: MessageEvent<News>) => {
        if ("code" in data) answer.resolve(data.code);
        else if ("failure" in data) answer.reject(data.failure);
        else write(data.stdout, data.stderr);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        answer.reject(new Error(event.message || "its worker did not load"));
      };
      const close = () => {
        worker.onmessage = worker.onerror = null;
        worker.terminate();
        open.delete(close);
      };
      open.add(close);
      compile(order)
        .then((module) => worker.postMessage({ module, script: "wasm" in order ? undefined : order } satisfies Order))
        .catch(answer.reject);
      return {
        ready: answer.promise,
        run(input: Uint8Array<ArrayBuffer>) {
          answer = Promise.withResolvers();
          worker.postMessage({ input } satisfies Order, [input.buffer]);
          return answer.promise;
        },
        close,
      };
    },
  };
}
