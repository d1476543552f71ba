import type { WorkerFileHandle } from "./opfs";

/** Gives a request's body as a file, which is removed once `sent` settles. */
export type Spool = (body: Uint8Array<ArrayBuffer>, sent: Promise<unknown>) => Promise<Blob>;

/**
 * Chromium keeps its copy of a body until a full collection, and does not count that copy toward one.
 * So an upload in ranges would stay in memory whole, unless each range is read from the disk.
 */
export function spoolIn(folder: string): Spool {
  let emptied: Promise<unknown> | undefined;
  return async (body, sent) => {
    const root = await navigator.storage.getDirectory();
    // A crash may have left some.
    emptied ??= root.removeEntry(folder, { recursive: true }).catch(() => {});
    await emptied;
    const [directory, name] = [await root.getDirectoryHandle(folder, { create: true }), crypto.randomUUID()];
    const file = (await directory.getFileHandle(name, { create: true })) as WorkerFileHandle;
    void sent.then(() => directory.removeEntry(name)).catch(() => {});
    const handle = await file.createSyncAccessHandle();
    try {
      if (handle.write(body, { at: 0 }) !== body.length) throw new Error("the disk is full");
    } finally {
      handle.close();
    }
    return file.getFile();
  };
}
