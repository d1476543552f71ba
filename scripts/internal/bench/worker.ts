// The browser's half of host.go. It watches the ports by wrapping the platform, so the engine is the one that ships.
import { type ApiEvent, type Engine, type Handler, openEngine } from "../../../wasm/embed";
import { bareStart, plainTurn } from "./floors";

const spans: { kind: string; file: string; start: number; end: number }[] = [];
const running = new Map<string, PromiseWithResolvers<void>>();
let memory: WebAssembly.Memory | undefined;
let engine: Engine | undefined;

/** Begins a span, and returns the function that ends it. */
function watch(kind: string, file = ""): () => void {
  const start = performance.now();
  return () => void spans.push({ kind, file, start, end: performance.now() });
}

const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (...args) => {
  const loaded = await instantiate(...args);
  memory = loaded.instance.exports.mem as WebAssembly.Memory;
  return loaded;
};

const send = fetch;
globalThis.fetch = (input, options) =>
  input instanceof Request ? send(input, options).finally(watch("request")) : send(input, options);

const openHandle = Reflect.get(FileSystemFileHandle.prototype, "createSyncAccessHandle");
Reflect.set(FileSystemFileHandle.prototype, "createSyncAccessHandle", async function (this: FileSystemFileHandle) {
  const handle = await openHandle.call(this);
  const flush = handle.flush.bind(handle);
  handle.flush = () => {
    const end = watch("flush", this.name);
    flush();
    end();
  };
  return handle;
});

function hear({ thread = "", status }: ApiEvent): void {
  if (status === "running") running.set(thread, Promise.withResolvers());
  else if (status) {
    watch("rest")();
    running.get(thread)?.resolve();
  }
}

const orders = {
  async start(folder: string, text: string) {
    const read = async () => {
      watch("tool")();
      return { outcome: "ok", text };
    };
    const app = { tools: ["page_read"], call: read, fence: async () => {} };
    engine = await openEngine({ wasm: "bobbin.wasm", folder, app, onEvent: hear });
  },
  async timedStart(folder: string, text: string): Promise<number> {
    const began = performance.now();
    await orders.start(folder, text);
    await engine?.call("settings.get", {});
    return performance.now() - began;
  },
  bareStart,
  plainTurn,
  async stop() {
    await engine?.close();
    engine = undefined;
  },
  async call(method: string, params: unknown) {
    if (!engine) throw new Error("the engine is not open");
    const end = watch("call");
    return (engine.call as Handler)(method, params).finally(end);
  },
  awaitRest: (thread: string) => running.get(thread)?.promise,
  trace: () => ({ spans: spans.splice(0), memory: memory?.buffer.byteLength }),
};

addEventListener("message", async ({ data: [name, ...args] }: MessageEvent<[keyof typeof orders, ...unknown[]]>) => {
  try {
    postMessage({ result: await Reflect.apply(orders[name], undefined, args) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
});
