import type { Load } from "./machine";

interface Layout {
  bytes: number;
  partBytes: number;
}

/** The root image as v86 takes a disk. It is read-only, and a part is loaded when the guest first reads from it. */
export class Disk {
  readonly byteLength: number;
  onload = () => {};
  readonly #parts: Promise<Uint8Array>[] = [];

  static async open(load: Load, fail: (error: unknown) => void): Promise<Disk> {
    return new Disk(JSON.parse(new TextDecoder().decode(await load("root.json"))), load, fail);
  }

  private constructor(
    private readonly layout: Layout,
    private readonly loadFile: Load,
    private readonly fail: (error: unknown) => void,
  ) {
    this.byteLength = layout.bytes;
  }

  load(): void {
    this.onload();
  }

  get(start: number, length: number, done: (data: Uint8Array) => void): void {
    this.#read(start, length).then(done, this.fail);
  }

  /** v86 looks for a partition table through these two. There is none. */
  get_and_cache(_start: number, _length: number, done: () => void): void {
    done();
  }

  get_from_cache(): undefined {}

  set(_start: number, _data: Uint8Array, done: () => void): void {
    done();
  }

  get_state(): [] {
    return [];
  }

  set_state(): void {}

  async #read(start: number, length: number): Promise<Uint8Array> {
    const { partBytes } = this.layout;
    const data = new Uint8Array(length);
    for (let done = 0; done < length; ) {
      const index = Math.floor((start + done) / partBytes);
      this.#parts[index] ??= this.loadFile(`root-${index}.bin`).then((part) => new Uint8Array(part));
      const from = (start + done) % partBytes;
      const count = Math.min(length - done, partBytes - from);
      data.set((await this.#parts[index]).subarray(from, from + count), done);
      done += count;
    }
    return data;
  }
}
