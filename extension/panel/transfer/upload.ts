import type { Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { unusedPath } from "../text/paths";
import { closeTransfer, type Watcher } from "./download";

const rangeBytes = 1 << 20;
const folder = "attachments/";

export async function importBundle(file: File, watcher: Watcher): Promise<Thread> {
  return engine.call("threads.import", { transfer: await upload(file, watcher) });
}

/** Adds a file to a thread, never over another, and returns its path. */
export async function storeAttachment(thread: string, file: File): Promise<string> {
  const { files } = await engine.call("files.list", { thread, after: folder, limit: 10_000 });
  const path = unusedPath(folder, file.name, new Set(files.map((it) => it.path)));
  const transfer = await upload(file);
  try {
    return (await engine.call("files.write", { thread, path, transfer, ifDigest: "" })).path;
  } catch (error) {
    closeTransfer(transfer);
    throw error;
  }
}

/** Returns the transfer that holds the file. */
async function upload(file: File, watcher?: Watcher): Promise<string> {
  let transfer = "";
  try {
    let offset = 0;
    do {
      const data = await readRange(file, offset);
      const range = transfer ? { transfer, offset, data } : { data };
      ({ transfer, size: offset } = await engine.call("transfers.write", range));
      watcher?.signal.throwIfAborted();
      watcher?.progress(offset, file.size);
    } while (offset < file.size);
    return transfer;
  } catch (error) {
    if (transfer) closeTransfer(transfer);
    throw error;
  }
}

async function readRange(file: File, offset: number): Promise<string> {
  try {
    return new Uint8Array(await file.slice(offset, offset + rangeBytes).arrayBuffer()).toBase64();
  } catch {
    throw new Error(
      `${file.name} cannot be read. It may have been changed or moved since you chose it. Choose it again.`,
    );
  }
}
