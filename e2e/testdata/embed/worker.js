// An app of the embeddable package. It runs the scenario that it is posted.
import { openEngine } from "/package/index.js";

let memory;
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (...args) => {
  const loaded = await instantiate(...args);
  memory = loaded.instance.exports.mem;
  return loaded;
};

const open = (options) => openEngine({ wasm: "/package/bobbin.wasm", ...options });
const kindOf = (promise) => promise.then(() => "none", (error) => error.kind);
const digestOf = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();

async function createThread(engine, baseUrl) {
  await engine.call("connections.put", { id: "main", kind: "chat", baseUrl });
  return (await engine.call("threads.create", { connection: "main", model: "scripted", title: "Test" })).id;
}

const scenarios = {
  async conversation({ baseUrl, key }) {
    const idle = Promise.withResolvers();
    let sent = false;
    const first = await open({
      keys: () => ({ origin: location.origin, key }),
      onEvent: ({ status }) => sent && status && status !== "running" && idle.resolve(),
    });
    const thread = await createThread(first, baseUrl);
    sent = true;
    await first.call("turn.send", { thread, text: "Begin." });
    await idle.promise;
    const refusals = [await kindOf(open()), await kindOf(first.call("keys.put", { connection: "main", key }))];
    await first.close();
    refusals.push(await kindOf(first.call("meta.get", {})));
    const { messages } = await (await open()).call("messages.list", { thread });
    return { refusals, reply: messages.at(-1).blocks[0].text };
  },

  async largeFile({ baseUrl }) {
    const engine = await open({ folder: "large" });
    const thread = await createThread(engine, baseUrl);
    const range = 4 << 20;
    const content = new Uint8Array(64 << 20);
    for (let at = 0; at < content.length; at += 65536) crypto.getRandomValues(content.subarray(at, at + 65536));
    const before = memory.buffer.byteLength;
    let transfer;
    for (let offset = 0; offset < content.length; offset += range) {
      const data = content.subarray(offset, offset + range).toBase64();
      ({ transfer } = await engine.call("transfers.write", { transfer, offset, data }));
    }
    await engine.call("files.write", { thread, path: "large.bin", transfer });
    const copy = new Uint8Array(content.length);
    for (let offset = 0; offset < copy.length; offset += range) {
      copy.set(Uint8Array.fromBase64((await engine.call("files.read", { thread, path: "large.bin", offset })).data), offset);
    }
    return { before, grown: memory.buffer.byteLength - before, same: (await digestOf(copy)) === (await digestOf(content)) };
  },
};

onmessage = async ({ data }) => postMessage(await scenarios[data.scenario](data).catch((error) => ({ error: String(error) })));
