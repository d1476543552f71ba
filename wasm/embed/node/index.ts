// The package's entry in Node.
import "./with-resolvers";
import type { Bobbin } from "../sdk/bobbin";
import { openLocal } from "../sdk/local";
import type { OpenOptions } from "../sdk/options";
import { explain } from "./explain";
import { folderStore } from "./folder";
import { compiled, threadWorkers } from "./workers";

export * from "../sdk/common";

/** Starts the engine on this thread. It fails with `locked` while another engine has the store. */
export async function open(options: OpenOptions): Promise<Bobbin> {
  return openLocal(options, {
    wasm: await compiled("bobbin.wasm"),
    workers: threadWorkers,
    explain,
    folder: folderStore,
  });
}
