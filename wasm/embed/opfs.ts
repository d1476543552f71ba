// TypeScript declares this only for workers, and the package is checked against the DOM.
interface SyncAccessHandle {
  read(buffer: Uint8Array, options: { at: number }): number;
  write(buffer: Uint8Array, options: { at: number }): number;
  getSize(): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}

export type WorkerFileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncAccessHandle> };

const heldRetries = 200;
const heldPauseMilliseconds = 50;

/** The JavaScript half of wasm/internal/opfs. */
export class Folder {
  /** What the last import that failed threw. */
  thrown: unknown;
  readonly #directory: FileSystemDirectoryHandle;
  readonly #handles = new Map<number, SyncAccessHandle>();
  #lastHandle = 0;

  private constructor(directory: FileSystemDirectoryHandle) {
    this.#directory = directory;
  }

  static async open(name: string): Promise<Folder> {
    const root = await navigator.storage.getDirectory();
    return new Folder(await root.getDirectoryHandle(name, { create: true }));
  }

  async open(name: string, create: boolean): Promise<number> {
    const file = (await this.#directory.getFileHandle(name, { create })) as WorkerFileHandle;
    const handle = await onceReleased(() => file.createSyncAccessHandle());
    this.#handles.set(++this.#lastHandle, handle);
    return this.#lastHandle;
  }

  async size(name: string): Promise<number> {
    const file = await this.#directory.getFileHandle(name);
    return (await file.getFile()).size;
  }

  remove(name: string): Promise<void> {
    return onceReleased(() => this.#directory.removeEntry(name));
  }

  list(): Promise<string[]> {
    return Array.fromAsync(this.#directory.keys());
  }

  /** Lets go of what a program that has ended left open. */
  close(): void {
    for (const handle of this.#handles.values()) handle.close();
    this.#handles.clear();
  }

  imports(memory: () => ArrayBuffer): WebAssembly.Imports {
    // Growth detaches the memory's buffer, and pointers arrive signed.
    const view = (pointer: number, length: number) => new Uint8Array(memory(), pointer >>> 0, length);
    const close = this.#guard((file) => file.close());
    return {
      opfs: {
        read: this.#guard((file, at, pointer, length) => file.read(view(pointer, length), { at })),
        write: this.#guard((file, at, pointer, length) => writeAll(file, view(pointer, length), at)),
        size: this.#guard((file) => file.getSize()),
        truncate: this.#guard((file, size) => file.truncate(size)),
        flush: this.#guard((file) => file.flush()),
        close: (handle: number) => {
          const result = close(handle);
          this.#handles.delete(handle);
          return result;
        },
      },
    };
  }

  // An exception must not unwind through the Go runtime.
  #guard(operation: (file: SyncAccessHandle, a: number, b: number, c: number) => unknown) {
    return (handle: number, a = 0, b = 0, c = 0): number => {
      try {
        const file = this.#handles.get(handle);
        if (!file) throw new Error("the file is closed");
        return Number(operation(file, a, b, c) ?? 0);
      } catch (error) {
        this.thrown = error;
        return -1;
      }
    };
  }
}

// When the device itself is full, Chromium does not throw but returns a wrong count.
function writeAll(file: SyncAccessHandle, data: Uint8Array, at: number): number {
  if (file.write(data, { at }) !== data.length) throw new DOMException("short write", "QuotaExceededError");
  return data.length;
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
