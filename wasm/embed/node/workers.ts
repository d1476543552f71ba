import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import type { Workers } from "../modules";

const compilations = new Map<string, Promise<WebAssembly.Module>>();

/** One of the package's wasm files. Engines share it, so only the first is slow to open. */
export function compiled(name: string): Promise<WebAssembly.Module> {
  const module =
    compilations.get(name) ??
    readFile(new URL(name, import.meta.url)).then((bytes) => WebAssembly.compile(bytes as Uint8Array<ArrayBuffer>));
  compilations.set(name, module);
  return module;
}

export const threadWorkers: Workers = {
  quickjs: () => compiled("quickjs.wasm"),
  start(hear) {
    // The app's flags, such as its loaders, are not for this script.
    const worker = new Worker(new URL("node-module-worker.js", import.meta.url), { execArgv: [], env: {} });
    worker.on("message", hear).on("error", (failure) => hear({ failure }));
    return {
      post: (order, transfer) => worker.postMessage(order, transfer),
      end: () => void worker.off("message", hear).terminate(),
    };
  },
};
