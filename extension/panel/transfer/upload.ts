import type { Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { closeTransfer, type Watcher } from "./download";

const rangeBytes = 1 << 20;

export async function importBundle(file: File, watcher: Watcher): Promise<Thread> {
  let transfer = "";
  try {
    let offset = 0;
    do {
      const data = new Uint8Array(await file.slice(offset, offset + rangeBytes).arrayBuffer()).toBase64();
      const range = transfer ? { transfer, offset, data } : { data };
      ({ transfer, size: offset } = await engine.call("transfers.write", range));
      watcher.signal.throwIfAborted();
      watcher.progress(offset, file.size);
    } while (offset < file.size);
  } catch (error) {
    if (transfer) closeTransfer(transfer);
    throw error;
  }
  return engine.call("threads.import", { transfer });
}
