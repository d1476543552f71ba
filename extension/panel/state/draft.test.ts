import { beforeEach, expect, test, vi } from "vitest";
import { Draft } from "./draft";

beforeEach(() => {
  const stored = new Map<string, string>();
  vi.stubGlobal("localStorage", {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem: (key: string, value: string) => stored.set(key, value),
    removeItem: (key: string) => stored.delete(key),
  });
});

function draftWith(text: string): Draft {
  const draft = new Draft("key");
  draft.set(text);
  return draft;
}

async function failedSend(draft: Draft): Promise<string> {
  let requestId = "";
  await draft.send(async (_text, id) => {
    requestId = id;
    throw new Error("The engine stopped.");
  });
  return requestId;
}

test("a send with no acknowledgement keeps its text and its id, also for the next panel", async () => {
  const draft = draftWith("Buy tea");
  const id = await failedSend(draft);
  expect(draft.error.value).toBe("The engine stopped.");
  const reopened = new Draft("key");
  expect(reopened.text.value).toBe("Buy tea");
  expect(await failedSend(reopened)).toBe(id);
});

test.each(["Buy pie", "Buy tea too", "Buy"])("changed to %j, it is another request", async (text) => {
  const draft = draftWith("Buy tea");
  const id = await failedSend(draft);
  draft.set(text);
  expect(await failedSend(draft)).not.toBe(id);
});

test("the same text after an acknowledged send is another request", async () => {
  const draft = draftWith("Again");
  const id = await failedSend(draft);
  await draft.send(async () => {});
  expect(new Draft("key").text.value).toBe("");
  draft.set("Again");
  expect(await failedSend(draft)).not.toBe(id);
});

test("what is typed or taken back during a send stays", async () => {
  const draft = draftWith("First");
  await draft.send(async () => draft.set("First second"));
  draft.restore("Taken back");
  expect(draft.text.value).toBe("Taken back\n\nsecond");
});
