import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { ApiEvent } from "./api.gen";
import { Client } from "./client";
import { BobbinError, type Port, type RpcMessage } from "./rpc";
import { Server } from "./server";

let members: Set<EventTarget>;

/** Joins a channel that delivers on the fake clock. */
function join(): Port & { leave(): void } {
  const member = new EventTarget();
  members.add(member);
  return Object.assign(member as unknown as Port, {
    leave: () => members.delete(member),
    postMessage(message: unknown) {
      const data = structuredClone(message);
      for (const other of members) {
        if (other !== member) setTimeout(() => other.dispatchEvent(new MessageEvent("message", { data })));
      }
    },
  });
}

const pass = (milliseconds = 10) => vi.advanceTimersByTimeAsync(milliseconds);
const never = () => new Promise<never>(() => {});

beforeEach(() => {
  members = new Set();
  vi.useFakeTimers();
});
afterEach(() => void vi.useRealTimers());

test("a call waits for the server, and is sent once", async () => {
  const wake = vi.fn(async () => {});
  const answer = new Client(join(), { wake }).call("threads.delete", { thread: "t" });
  await pass(60_000);
  const handler = vi.fn(async () => ({}));
  new Server(join(), handler);
  await pass(60_000);
  expect(await answer).toEqual({});
  expect(handler.mock.calls).toEqual([["threads.delete", { thread: "t" }]]);
  expect(wake).toHaveBeenCalled();
});

test("an error keeps its kind", async () => {
  new Server(join(), () => Promise.reject(new BobbinError("conflict", "It moved.")));
  const failure = new Client(join()).call("meta.get", {}).catch((error) => error);
  await pass();
  expect(await failure).toBeInstanceOf(BobbinError);
  expect(await failure).toMatchObject({ kind: "conflict", message: "It moved." });
});

test.each([true, false])("only its server's death fails a slow call (another starts: %s)", async (replaced) => {
  const first = join();
  new Server(first, never);
  const failed = vi.fn();
  new Client(join()).call("storage.check", {}).catch(failed);
  await pass(60_000);
  expect(failed).not.toHaveBeenCalled();

  first.leave();
  const handler = vi.fn(never);
  if (replaced) new Server(join(), handler);
  await pass(replaced ? 10 : 12_000);
  expect(failed).toHaveBeenCalledWith(expect.objectContaining({ kind: "unavailable" }));
  expect(handler).not.toHaveBeenCalled();
});

test("raw requests from around the server's start each run once", async () => {
  const program = join();
  const answered: unknown[] = [];
  program.addEventListener("message", ({ data }: MessageEvent<RpcMessage>) => data.result && answered.push(data.id));
  new Client(join());
  new Client(join());
  program.postMessage({ jsonrpc: "2.0", id: "unheard", method: "meta.get" });
  await pass();
  const port = join();
  program.postMessage({ jsonrpc: "2.0", id: "heard by all", method: "meta.get" });
  new Server(port, async () => ({}));
  await pass();
  expect(answered.sort()).toEqual(["heard by all", "unheard"]);
});

test("a new stream or a gap resets, before its event", async () => {
  const server = new Server(join(), never);
  const client = new Client(join());
  const heard: string[] = [];
  client.onReset(() => heard.push("reset"));
  client.onEvent(({ stream, seq }) => heard.push(stream + seq));
  const event = (stream: string, seq: number): ApiEvent => ({ stream, seq, type: seq === 1 ? "ready" : "files" });
  for (const each of [event("a", 7), event("a", 8), event("a", 10), event("b", 1), event("b", 2)]) server.publish(each);
  await pass();
  expect(heard).toEqual(["a7", "a8", "reset", "a10", "reset", "b1", "b2"]);
});
