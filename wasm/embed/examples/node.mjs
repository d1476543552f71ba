// node node.mjs BASE_URL MODEL, with the server's key in API_KEY if it needs one.
// Kill it while it orders and run it again: the turn goes on, and there is still one order.
import { appendFile, readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { open } from "bobbin";

const [baseUrl, model] = process.argv.slice(2);

/** @type {import("bobbin").Tool<{ item: string }>} */
const order = {
  description: "Orders an item from the shop.",
  parameters: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
  async run({ item }, { id }) {
    await appendFile("orders.txt", `${id} ${JSON.stringify(item)}\n`, { flush: true });
    console.log(`Ordering ${item}…`);
    await setTimeout(2000);
    return "Ordered.";
  },
  async recover({ id }) {
    const orders = await readFile("orders.txt", { encoding: "utf8", flag: "a+" });
    return orders.includes(`${id} `) ? { outcome: "done", result: "Ordered earlier." } : { outcome: "notRun" };
  },
};

const bobbin = await open({
  store: "shop",
  keys: () => ({ origin: baseUrl, key: process.env.API_KEY }),
  tools: { order },
});
await bobbin.call("connections.put", { id: "main", kind: "chat", baseUrl });
const [earlier] = (await bobbin.call("threads.list", {})).threads;
const thread = earlier
  ? bobbin.thread(earlier.id)
  : await bobbin.createThread({ connection: "main", model, title: "Shop" });

for await (const event of thread.run("Order some tea.", { requestId: "tea" })) {
  if (event.type === "status") console.log(`The thread is ${event.status}.`);
}
const { reason } = await thread.get();
const { messages } = await bobbin.call("messages.list", { thread: thread.id, limit: 1 });
console.log(reason ?? `Reply: ${messages[0].blocks.at(-1).text}`);
await bobbin.close();
