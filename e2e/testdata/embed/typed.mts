// It is only checked, against the installed package's types.
import { BobbinError, connect, memoryStore, open, type Status, type Tool } from "bobbin";

const add: Tool<{ a: number; b: number }> = {
  description: "Adds.",
  parameters: { type: "object" },
  run: ({ a, b }) => a + b,
  recover: () => ({ outcome: "notRun" }),
};

for (const bobbin of [
  await open({ store: memoryStore(), tools: { add } }),
  await connect({ url: "", token: "" }),
  await connect({ port: new BroadcastChannel("app") }),
]) {
  const thread = await bobbin.createThread({ connection: "main", model: "m" });
  for await (const event of thread.run("Hi")) event.delta?.text satisfies string | undefined;
  (await bobbin.call("threads.get", { thread: thread.id })).status satisfies Status;
  // @ts-expect-error: there is no such method.
  await bobbin.call("turn.sned", {});
  // @ts-expect-error: the text is missing.
  await bobbin.call("turn.send", { thread: thread.id });
}
new BobbinError("invalid", "").kind satisfies string;
