// Uses the installed package. The model calls what a message says, as `TOOL ARGS`, and repeats the result.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { connect, memoryStore, OutcomeUnknown, open } from "bobbin";

const { MODEL_URL: baseUrl, API_KEY: key, HOST_URL: url, HOST_PROGRAM, HOST_DIR } = process.env;
const keys = () => ({ origin: baseUrl, key: ` ${key}\r\n` });
const parameters = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const tool = (run, recover) => ({ description: "A tool.", parameters, run, recover });

async function newThread(bobbin, at = baseUrl) {
  await bobbin.call("connections.put", { id: "main", kind: "chat", baseUrl: at });
  return bobbin.createThread({ connection: "main", model: "scripted", title: "Test" });
}

async function ask(thread, text) {
  let streamed = "";
  for await (const event of thread.run(text)) streamed += event.delta?.text ?? "";
  return streamed;
}

test("a tool's result, error or bad arguments reach the model", async () => {
  const bobbin = await open({
    store: memoryStore(),
    keys,
    tools: {
      double: tool(async ({ n }, { thread }) => ({ twice: 2 * n, in: (await bobbin.thread(thread).get()).title })),
      fail: tool(() => assert.fail("Out of stock.")),
      big: tool(() => 1n),
      doubt: tool(() => Promise.reject(new OutcomeUnknown("It timed out."))),
    },
  });
  const [thread, all] = [await newThread(bobbin), bobbin.events()];
  assert.equal(await ask(thread, 'double {"n":21}'), '{"twice":42,"in":"Test"}');
  assert.match(await ask(thread, 'double {"n":"x"}'), /^error: The arguments do not fit.*#\/n: .*"integer"/s);
  assert.equal(await ask(thread, 'fail {"n":1}'), "error: Out of stock.");
  assert.match(await ask(thread, 'big {"n":1}'), /^Done, but/);
  assert.match(await ask(thread, 'code {"source":"return tools.double({n: 2})"}'), /twice\\?":4/);
  await ask(thread, 'doubt {"n":1}');
  assert.equal((await thread.get()).unknown.tool, "doubt");
  await assert.rejects(bobbin.call("keys.put", { connection: "main", key }), { kind: "invalid" });
  await bobbin.close();
  await assert.rejects(thread.get(), { kind: "unavailable" });
  let heard = "";
  for await (const event of all) heard += JSON.stringify(event);
  assert.ok(heard.includes("Out of stock.") && !heard.includes(key));
});

test("a run lasts as long as its tasks, and ends at one that needs the app", async () => {
  const gate = Promise.withResolvers();
  const bobbin = await open({ store: memoryStore(), keys, tools: { slow: tool(() => gate.promise) } });
  const start = (prompt, background) => `task ${JSON.stringify({ do: "start", prompts: [prompt], background })}`;
  const thread = await newThread(bobbin);
  await ask(thread, start('ask {"kind":"confirm","text":"Sure?"}', false));
  const { id, parent, question } = await thread.settled();
  assert.deepEqual([parent, question.text], [thread.id, "Sure?"]);
  await bobbin.call("turn.answer", { thread: id, question: question.id, allow: true });
  assert.equal((await thread.settled()).status, "idle");

  // A task that is stopped reports without a turn.
  for await (const { status } of thread.run(start('slow {"n":1}', true))) {
    if (status === "idle") setImmediate(async () => bobbin.thread((await thread.get()).tasks[0]).stop());
  }
  assert.equal((await thread.get()).tasks, undefined);
  gate.resolve();
  await bobbin.close();
});

test("the next engine asks about the calls that close cut off, once they have ended", async () => {
  const answers = [{ outcome: "done", result: "Found." }, { outcome: "failed", message: "Lost." }, { outcome: "notRun" }, { outcome: "unknown" }, "throws"];
  const [store, threads, ran, asked] = [memoryStore(), [], [], []];
  let started;
  let ended = 0;
  const hold = async (_, { id, signal }) => {
    ran.push(id);
    started();
    await once(signal, "abort");
    await new Promise((resolve) => setTimeout(resolve, 200));
    ended++;
  };
  const first = await open({ store, keys, tools: { work: tool(hold, () => assert.fail()) } });
  for (const n of answers.keys()) {
    threads.push(await newThread(first));
    await Promise.all([new Promise((resolve) => (started = resolve)), threads[n].send(`work {"n":${n}}`)]);
  }
  await assert.rejects(open({ store }), { kind: "locked" });
  await Promise.all([assert.rejects(threads[0].settled(), { kind: "unavailable" }), first.close()]);
  assert.equal(ended, answers.length);

  const again = [];
  const recover = ({ id, args: { n } = { n: 0 } }) => ((asked[n] = id), answers[n].outcome ? answers[n] : assert.fail());
  // The first call no longer fits, and yet it ran.
  const stricter = { ...parameters, properties: { n: { minimum: 1 } } };
  const work = { ...tool((_, { id }) => (again.push(id), "Ran."), recover), parameters: stricter };
  const second = await open({ store, keys, tools: { work } });
  const ends = [];
  for (const { id } of threads) {
    const { status } = await second.thread(id).settled();
    const { messages } = await second.call("messages.list", { thread: id });
    ends.push(status === "idle" ? messages.at(-1).blocks[0].text : status);
  }
  assert.deepEqual(ends, ["Found.", "error: Lost.", "Ran.", "interrupted", "interrupted"]);
  assert.deepEqual([asked, again], [ran, [ran[2]]]);
  await second.close();
});

test("bad options are named, and a folder has one owner", async () => {
  const store = `${"a long name ".repeat(12)}é/`;
  for (const [options, message] of [
    [{}, /"store"/],
    [{ store, tools: { read: tool(() => {}) } }, /"read" is taken/],
    [{ store, tools: { idle: tool() } }, /"idle".*run/],
    [{ store, tools: { flat: { ...tool(() => {}), parameters: { type: "string" } } } }, /"flat".*JSON Schema/],
  ]) {
    await assert.rejects(open(options), { kind: "invalid", message });
  }
  await assert.rejects(open({ store: "package.json" }), { kind: "unavailable", message: /package.json cannot hold/ });
  const owner = await open({ store });
  await assert.rejects(open({ store }), { kind: "locked" });

  // A server that took the request and then died may have charged for it.
  const dying = createServer((request) => (dying.close(), request.socket.destroy()));
  await once(dying.listen(0, "127.0.0.1"), "listening");
  const thread = await newThread(owner, `http://127.0.0.1:${dying.address().port}/v1`);
  await ask(thread, "Hello.");
  assert.equal((await thread.get()).status, "interrupted");
  await owner.close();
});

test("the same client reaches an engine over a port", async () => {
  const engine = await open({ store: memoryStore(), keys, tools: { one: tool(() => "One.") } });
  const ends = [new BroadcastChannel("app"), new BroadcastChannel("app")];
  engine.serve(ends[0]);
  const bobbin = await connect({ port: ends[1] });
  assert.equal(await ask(await newThread(bobbin), 'one {"n":1}'), "One.");
  await assert.rejects(bobbin.thread("absent").get(), { kind: "not_found" });
  await Promise.all([bobbin.close(), engine.close()]);
  for (const end of ends) end.close();
});

test("the same client reaches a host", async () => {
  const command = (...args) => execFileSync(HOST_PROGRAM, ["--dir", HOST_DIR, ...args], { encoding: "utf8" });
  await assert.rejects(connect({ url, token: "wrong" }), { kind: "unauthorized" });
  await assert.rejects(connect({ url: "localhost:1", token: "t" }), { kind: "invalid" });
  const bobbin = await connect({ url: `${url}/v1/`, token: command("token", "new", "app") });
  const thread = await newThread(bobbin);
  await bobbin.call("keys.put", { connection: "main", key });
  for (const path of ["é.txt", "b.txt"]) {
    assert.ok((await ask(thread, `write {"path":"${path}","content":"x"}`)).includes(path));
  }
  await assert.rejects(bobbin.thread("absent").get(), { name: "BobbinError", kind: "not_found" });
  await bobbin.close();
  await assert.rejects(thread.get(), { kind: "unavailable" });
});
