import { BobbinError } from "./rpc";
import type { MemoryView } from "./runtime";
import type { Spool } from "./spool";

/** Takes a place for threads, for one engine alone. While another has it, it fails with `locked`. */
export type Store = () => Promise<HeldStore>;

export interface HeldStore {
  files: Files;
  /** The bytes that are free. */
  room(): Promise<number>;
  spool?: Spool;
  release(): unknown;
}

/** One flat folder. Its errors are named as those of OPFS: NotFoundError and QuotaExceededError. */
export interface Files {
  open(name: string, create: boolean): Promise<OpenFile>;
  size(name: string): Promise<number>;
  remove(name: string): Promise<void>;
  list(): Promise<string[]>;
}

/** It has the form of a sync access handle. */
export interface OpenFile {
  read(buffer: Uint8Array, options: { at: number }): number;
  write(buffer: Uint8Array, options: { at: number }): number;
  getSize(): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}

export function inUse(): BobbinError {
  return new BobbinError("locked", "Another engine has these threads open. Close it, and try again.");
}

/** The JavaScript half of wasm/internal/opfs. */
export class Disk {
  /** What the last import that failed threw. */
  thrown: unknown;
  readonly #files: Files;
  readonly #handles = new Map<number, OpenFile>();
  #lastHandle = 0;

  constructor(files: Files) {
    this.#files = files;
  }

  async open(name: string, create: boolean): Promise<number> {
    const handle = await this.#files.open(name, create);
    this.#handles.set(++this.#lastHandle, handle);
    return this.#lastHandle;
  }

  size(name: string): Promise<number> {
    return this.#files.size(name);
  }

  remove(name: string): Promise<void> {
    return this.#files.remove(name);
  }

  list(): Promise<string[]> {
    return this.#files.list();
  }

  /** Lets go of what a program that has ended left open. */
  close(): void {
    for (const handle of this.#handles.values()) handle.close();
    this.#handles.clear();
  }

  imports(view: MemoryView): WebAssembly.Imports {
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
  #guard(operation: (file: OpenFile, a: number, b: number, c: number) => unknown) {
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
function writeAll(file: OpenFile, data: Uint8Array, at: number): number {
  if (file.write(data, { at }) !== data.length) throw new DOMException("short write", "QuotaExceededError");
  return data.length;
}
