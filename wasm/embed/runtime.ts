import "go:wasm_exec";

declare class Go {
  argv: string[];
  exit: (code: number) => void;
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
  _resume(): void;
  _scheduledTimeouts: Map<number, ReturnType<typeof setTimeout>>;
}

/** A range of a program's memory, good until that grows. */
export type MemoryView = (pointer: number, length: number) => Uint8Array;

export interface Program {
  wasm: string | URL | WebAssembly.Module;
  /** Go knows it as jsbridge.Host. */
  host: object;
  imports(view: MemoryView): WebAssembly.Imports;
  args?: string[];
  /** Called when the program exits, with its code, or when it crashes, with what was thrown. */
  onEnd(cause: unknown): void;
}

/** Starts a Go program, and returns once its main has had to wait for the first time. What it returns ends the program. */
export async function startProgram({ wasm, host, imports, args = [], onEnd }: Program): Promise<() => void> {
  const go = new Go();
  go.argv.push(...args);
  go.exit = onEnd;

  // Every entry into Go passes here. A stack overflow unwinds as a RangeError that Go
  // cannot recover from, and that leaves its memory unfit to run again.
  const resume = go._resume.bind(go);
  go._resume = () => {
    try {
      resume();
    } catch (error) {
      go._resume = () => {
        throw error;
      };
      onEnd(error);
      throw error;
    }
  };

  // Pointers arrive signed.
  const all = { ...go.importObject, ...imports((at, length) => new Uint8Array(memory.buffer, at >>> 0, length)) };
  // Awaiting an instance, with nothing else to do, Node would first wait seconds for its optimiser.
  const instance =
    wasm instanceof WebAssembly.Module
      ? new WebAssembly.Instance(wasm, all)
      : (await WebAssembly.instantiateStreaming(fetch(wasm as string | URL), all)).instance;
  const memory: WebAssembly.Memory = instance.exports.mem as WebAssembly.Memory;
  Reflect.set(globalThis, "bobbinHost", host);
  go.run(instance).catch(onEnd);
  Reflect.deleteProperty(globalThis, "bobbinHost");
  return () => {
    go._resume = () => {};
    // A timer would keep its memory, and a Node process, alive.
    for (const timer of go._scheduledTimeouts.values()) clearTimeout(timer);
    go._scheduledTimeouts.clear();
  };
}
