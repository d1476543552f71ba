// An app of the embeddable package. It runs the scenario that it is posted.
import { openEngine } from "/package/index.js";

const open = (options) => openEngine({ wasm: "/package/bobbin.wasm", ...options });
const kindOf = (promise) => promise.then(() => "none", (error) => error.kind);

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
};

onmessage = async ({ data }) => postMessage(await scenarios[data.scenario](data).catch((error) => ({ error: String(error) })));
