import { type Files, type HeldStore, inUse, type OpenFile } from "../disk";

/** Threads in memory. They outlive an engine, so a test can close one and open the next on the same store. */
export class MemoryStore {
  readonly #files = new Map<string, MemoryFile>();
  #held = false;

  /** @internal */
  async take(): Promise<HeldStore> {
    if (this.#held) throw inUse();
    this.#held = true;
    const files: Files = {
      open: async (name, create) => {
        if (create && !this.#files.has(name)) this.#files.set(name, new MemoryFile());
        return this.#file(name);
      },
      size: async (name) => this.#file(name).getSize(),
      remove: async (name) => void this.#files.delete(name),
      list: async () => [...this.#files.keys()],
    };
    const release = () => {
      this.#held = false;
    };
    return { files, room: async () => Number.MAX_SAFE_INTEGER, release };
  }

  #file(name: string): MemoryFile {
    const file = this.#files.get(name);
    if (!file) throw new DOMException("no such file", "NotFoundError");
    return file;
  }
}

export function memoryStore(): MemoryStore {
  return new MemoryStore();
}

class MemoryFile implements OpenFile {
  /** Past the size, it holds zeros. */
  #bytes = new Uint8Array();
  #size = 0;

  read(buffer: Uint8Array, { at }: { at: number }): number {
    const part = this.#bytes.subarray(at, Math.min(at + buffer.length, this.#size));
    buffer.set(part);
    return part.length;
  }

  write(data: Uint8Array, { at }: { at: number }): number {
    this.truncate(Math.max(this.#size, at + data.length));
    this.#bytes.set(data, at);
    return data.length;
  }

  getSize(): number {
    return this.#size;
  }

  truncate(size: number): void {
    if (size > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(size, 2 * this.#bytes.length));
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    this.#bytes.fill(0, size, this.#size);
    this.#size = size;
  }

  flush(): void {}

  close(): void {}
}
