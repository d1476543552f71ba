// With a bundler, import from "bobbin".
import { open } from "../../browser.js";

// A cache stands in for the shop's database.
const order = {
  description: "Orders an item from the shop.",
  parameters: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
  async run({ item }, { id }) {
    await (await caches.open("orders")).put(`/${id}`, new Response(item));
    postMessage(`Ordering ${item}…\n`);
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return "Ordered.";
  },
  async recover({ id }) {
    const found = await (await caches.open("orders")).match(`/${id}`);
    return found ? { outcome: "done", result: "Ordered earlier." } : { outcome: "notRun" };
  },
};

async function shop({ baseUrl, model, key }) {
  const bobbin = await open({ store: "shop", keys: () => ({ origin: baseUrl, key }), tools: { order } });
  try {
    await bobbin.call("connections.put", { id: "main", kind: "chat", baseUrl });
    const [earlier] = (await bobbin.call("threads.list", {})).threads;
    const thread = earlier
      ? bobbin.thread(earlier.id)
      : await bobbin.createThread({ connection: "main", model, title: "Shop" });
    for await (const event of thread.run("Order some tea.", { requestId: "tea" })) {
      if (event.type === "status") postMessage(`The thread is ${event.status}.\n`);
    }
    const { reason } = await thread.get();
    const { messages } = await bobbin.call("messages.list", { thread: thread.id, limit: 1 });
    return `${reason ?? `Reply: ${messages[0].blocks.at(-1).text}`}\n`;
  } finally {
    await bobbin.close();
  }
}

addEventListener("message", async ({ data }) => postMessage(await shop(data).catch((error) => `${error.message}\n`)));
