import { ConsoleStdout, File, OpenFile, WASI } from "@bjorn3/browser_wasi_shim";
import { JSException, type JSValueHandle, QuickJS } from "quickjs-wasi";
import type { News, Order, Script } from "./modules";

// One module runs here, so that it can be ended whatever it does.

type Run = (input: Uint8Array) => number | Promise<number>;

const tell = (news: News) => postMessage(news);

// The first writes go at once, to be seen if the module is then ended. The rest go in batches, to spare the engine.
const promptWrites = 256;
const batchBytes = 64 << 10;
let writes = 0;
let held: [Uint8Array[], Uint8Array[]] = [[], []];
let heldBytes = 0;

function write(stream: 0 | 1, data: Uint8Array): void {
  held[stream].push(data);
  heldBytes += data.length + 1;
  if (++writes <= promptWrites || heldBytes >= batchBytes) flush();
}

function flush(): void {
  if (heldBytes > 0) tell({ stdout: joined(held[0]), stderr: joined(held[1]) });
  held = [[], []];
  heldBytes = 0;
}

function joined(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

function command(module: WebAssembly.Module): Run {
  return async (input) => {
    const streams = ([0, 1] as const).map((stream) => new ConsoleStdout((data) => write(stream, data)));
    const wasi = new WASI(["module"], [], [new OpenFile(new File(input, { readonly: true })), ...streams], {
      debug: false,
    });
    const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: wasi.wasiImport });
    return wasi.start(instance as Parameters<WASI["start"]>[0]);
  };
}

async function script(wasm: WebAssembly.Module, { script, heapBytes, stackBytes }: Script): Promise<Run> {
  let handler: JSValueHandle | undefined;
  let rejected: JSValueHandle | undefined;
  const vm: QuickJS = await QuickJS.create({
    wasm,
    memoryLimit: heapBytes,
    maxStackSize: stackBytes,
    onUnhandledRejection(promise, reason, handled) {
      try {
        if (rejected?.isFunction)
          vm.callFunction(rejected, vm.undefined, promise, reason, handled ? vm.true : vm.false).dispose();
      } catch (thrown) {
        // It can only be that the script's stack or heap is full.
        if (!(thrown instanceof JSException)) throw thrown;
      }
    },
  });
  const encoder = new TextEncoder();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const output = vm.newFunction("write", (text) => {
    write(0, encoder.encode(text?.toString()));
    return vm.undefined;
  });
  return (input) => {
    handler ??= vm.evalCode(script, "host");
    rejected ??= handler.getProp("rejected");
    const text = vm.newString(decoder.decode(input));
    vm.callFunction(handler, vm.undefined, text, output).dispose();
    text.dispose();
    vm.executePendingJobs();
    return 0;
  };
}

let run: Run;

addEventListener("message", async ({ data }: MessageEvent<Order>) => {
  let news: News = { code: 0 };
  writes = 0;
  try {
    if ("input" in data) news = { code: await run(data.input) };
    else run = data.script ? await script(data.module, data.script) : command(data.module);
  } catch (thrown) {
    // Only the worker's own RangeError means that its stack is used up.
    const overflow = thrown instanceof RangeError && !(thrown instanceof JSException) && /stack/.test(thrown.message);
    news = { failure: overflow ? thrown : new Error(String(thrown)) };
  }
  flush();
  tell(news);
});
