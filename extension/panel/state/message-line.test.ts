import { expect, test } from "vitest";
import type { Message } from "../../../wasm/embed/api.gen";
import { MessageLine, mostDrawn } from "./message-line";

function message(id: number): Message {
  return { id, revision: id, role: "user", time: 0, blocks: [] };
}

/** A line with even ids, since rewinds leave gaps. */
async function opened(length: number) {
  const stored = Array.from({ length }, (_, at) => message(2 * at + 2));
  const served = { messages: 0 };
  const line = new MessageLine(async ({ before, limit }) => {
    const end = before ? stored.findIndex(({ id }) => id === before) : stored.length;
    if (end < 0) throw new Error(`There is no message ${before}.`);
    const messages = stored.slice(Math.max(end - limit, 0), end);
    served.messages += messages.length;
    return { messages, more: end > limit };
  });
  (await line.read())();
  return { line, stored, served, drawn: () => line.stretch.value.messages.map(({ id }) => id) };
}

test("opening reads as much of 10,000 messages as of 100", async () => {
  expect((await opened(10_000)).served).toEqual((await opened(100)).served);
});

test("paging back and forth passes every message, and never draws more than a stretch", async () => {
  const { line, stored, drawn } = await opened(1234);
  for (const [more, show] of [
    ["older", () => line.showOlder()],
    ["newer", () => line.showNewer()],
  ] as const) {
    const seen = new Set(drawn());
    while (line.stretch.value[more]) {
      await show();
      expect(drawn().length).toBeLessThanOrEqual(mostDrawn);
      for (const id of drawn()) seen.add(id);
    }
    expect(seen.size).toBe(stored.length);
  }
});

test("a far message is drawn among its neighbours, and stays while others arrive", async () => {
  const { line, drawn } = await opened(10_000);
  await line.show(5000);
  const around = drawn();
  expect(around).toEqual(expect.arrayContaining([4998, 5000, 5002]));
  line.append(message(20_001));
  expect(drawn()).toEqual(around);
  line.showEnd();
  expect(drawn().slice(-2)).toEqual([20_000, 20_001]);
});

test("a message that arrives while older ones load is kept, once", async () => {
  const { line, drawn } = await opened(150);
  const loading = line.showOlder();
  expect([line.append(message(301)), line.append(message(301))]).toEqual([true, false]);
  await loading;
  expect(drawn()).toHaveLength(151);
});

test("older messages of a line that was left meanwhile are dropped", async () => {
  const { line, stored, drawn } = await opened(150);
  const left = stored.splice(10);
  const place = await line.read();
  stored.push(...left);
  const loading = line.showOlder();
  place();
  await loading;
  expect(drawn().at(-1)).toBe(20);
});
