import { type Files, inUse, type OpenFile, type Store } from "./disk";
import { BobbinError } from "./rpc";
import { spoolIn } from "./spool";

// TypeScript declares this only for workers, and the package is checked against the DOM.
export type WorkerFileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<OpenFile> };

const heldRetries = 200;
const heldPauseMilliseconds = 50;
const lockWaitMilliseconds = 5000;

/** A folder of the origin private file system. */
export function opfsStore(folder: string): Store {
  return async () => {
    if (!globalThis.FileSystemFileHandle || !("createSyncAccessHandle" in FileSystemFileHandle.prototype)) {
      throw new BobbinError(
        "unavailable",
        "Threads on OPFS need a dedicated worker, in a secure context. Open the engine in one.",
      );
    }
    const files = await opfsFiles(folder);
    const release = await holdLock(`bobbin:${folder}`);
    const room = async () => {
      const { quota = Number.MAX_SAFE_INTEGER, usage = 0 } = await navigator.storage.estimate();
      return quota - usage;
    };
    return { files, room, release, spool: spoolIn(`${folder}-spool`) };
  };
}

function holdLock(name: string): Promise<() => void> {
  return new Promise((held, reject) => {
    const hold = () => new Promise<void>((release) => held(release));
    navigator.locks
      .request(name, { signal: AbortSignal.timeout(lockWaitMilliseconds) }, hold)
      .catch(() => reject(inUse()));
  });
}

export async function opfsFiles(folder: string): Promise<Files> {
  const root = await navigator.storage.getDirectory();
  const directory = await root.getDirectoryHandle(folder, { create: true });
  return {
    async open(name, create) {
      const file = (await directory.getFileHandle(name, { create })) as WorkerFileHandle;
      return onceReleased(() => file.createSyncAccessHandle());
    },
    size: async (name) => (await (await directory.getFileHandle(name)).getFile()).size,
    remove: (name) => onceReleased(() => directory.removeEntry(name)),
    list: () => Array.fromAsync(directory.keys()),
  };
}

// A worker that was terminated holds its files for a moment longer.
async function onceReleased<T>(operation: () => Promise<T>): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await operation();
    } catch (error) {
      const held = error instanceof DOMException && error.name === "NoModificationAllowedError";
      if (!held || tries === heldRetries) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, heldPauseMilliseconds));
  }
}
