// Each range becomes a Blob at once. The browser keeps those outside the
// JavaScript heap, on disk if need be, so a large download costs one range of memory.

import type { Download, ExportFormat } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { baseName } from "../text/paths";

export interface Watcher {
  signal: AbortSignal;
  progress(bytes: number, total?: number): void;
}

const keepMilliseconds = 60_000;

export async function downloadFile(thread: string, path: string, watcher: Watcher): Promise<void> {
  const parts: Blob[] = [];
  let digest: string | undefined;
  for (let offset = 0, size = 1; offset < size; ) {
    const range = await engine.call("files.read", { thread, path, offset });
    watcher.signal.throwIfAborted();
    digest ??= range.digest;
    if (range.digest !== digest) throw new Error(`${path} changed meanwhile. Download it again.`);
    const part = blobOf(range.data);
    parts.push(part);
    offset += part.size;
    size = range.size;
    watcher.progress(offset, size);
  }
  save(parts, baseName(path));
}

/** Returns what the export lacks, if the thread is damaged. */
export async function downloadThread(
  thread: string,
  format: ExportFormat,
  watcher: Watcher,
): Promise<string | undefined> {
  return downloadTransfer(await engine.call("threads.export", { thread, format }), watcher);
}

/** Returns the download's warning, if it has one. */
export async function downloadTransfer({ transfer, name }: Download, watcher: Watcher): Promise<string | undefined> {
  try {
    const parts: Blob[] = [];
    for (let offset = 0; ; ) {
      const range = await engine.call("transfers.read", { transfer, offset });
      watcher.signal.throwIfAborted();
      const part = blobOf(range.data);
      parts.push(part);
      offset += part.size;
      watcher.progress(offset);
      if (range.done) {
        save(parts, name);
        return range.warning;
      }
    }
  } finally {
    closeTransfer(transfer);
  }
}

export function closeTransfer(transfer: string): void {
  // One that cannot be closed has ended, or will end by itself.
  engine.call("transfers.close", { transfer }).catch(() => {});
}

function blobOf(base64: string): Blob {
  return new Blob([Uint8Array.fromBase64(base64)]);
}

// The type keeps the bytes from ever becoming a document on the panel's origin.
export function save(parts: Blob[], name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), keepMilliseconds);
}
