// The package's entry in browsers.
import { webWorkers } from "../modules";
import { opfsStore } from "../opfs";
import type { Bobbin } from "./bobbin";
import { openLocal } from "./local";
import type { OpenOptions } from "./options";

export * from "./common";

/** Starts the engine. Threads on OPFS need a dedicated worker. It fails with `locked` while another engine has the store. */
export function open(options: OpenOptions): Promise<Bobbin> {
  // Bundlers find a package's files by these very forms.
  return openLocal(options, {
    wasm: new URL("./bobbin.wasm", import.meta.url),
    workers: webWorkers(
      () => new Worker(new URL("./module-worker.js", import.meta.url), { type: "module" }),
      new URL("./quickjs.wasm", import.meta.url),
    ),
    folder: opfsStore,
  });
}
