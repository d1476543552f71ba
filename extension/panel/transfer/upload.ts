import type { Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { closeTransfer, type Watcher } from "./download";
import { filesOf, type Picked } from "./pick";

const rangeBytes = 1 << 20;

export async function importBundle(file: File, watcher: Watcher): Promise<Thread> {
  return engine.call("threads.import", { transfer: await upload(file, file.name, watcher) });
}

export function storeAttachment(thread: string, picked: Picked, watcher: Watcher): Promise<string> {
  return addToThread({ thread, folder: "attachments", quiet: true }, picked, watcher);
}

/** Adds a file or a folder to a thread, never over another, and returns its path. */
export async function addToThread(
  place: { thread: string; folder: string; quiet?: boolean },
  picked: Picked,
  watcher: Watcher,
): Promise<string> {
  const { name } = picked;
  const files = picked instanceof File ? undefined : picked.files.map(({ path, file }) => ({ path, size: file.size }));
  const transfer = await upload(new Blob(filesOf(picked)), name, watcher);
  try {
    return (await engine.call("files.add", { ...place, name, transfer, files })).path;
  } catch (error) {
    closeTransfer(transfer);
    throw error;
  }
}

/** Returns the transfer that holds the content. */
export async function upload(content: Blob, name: string, watcher?: Watcher): Promise<string> {
  let transfer = "";
  try {
    let offset = 0;
    do {
      const data = await readRange(content, name, offset);
      const range = transfer ? { transfer, offset, data } : { data };
      ({ transfer, size: offset } = await engine.call("transfers.write", range));
      watcher?.signal.throwIfAborted();
      watcher?.progress(offset, content.size);
    } while (offset < content.size);
    return transfer;
  } catch (error) {
    if (transfer) closeTransfer(transfer);
    throw error;
  }
}

async function readRange(content: Blob, name: string, offset: number): Promise<string> {
  try {
    return new Uint8Array(await content.slice(offset, offset + rangeBytes).arrayBuffer()).toBase64();
  } catch {
    throw new Error(`${name} cannot be read. It may have been changed or moved since you chose it. Choose it again.`);
  }
}
