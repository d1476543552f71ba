import { beforeEach, expect, test, vi } from "vitest";
import { type Courier, Draft } from "./draft";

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

function courier(deliver: Courier["deliver"]): Courier {
  return { store: async ({ name }) => `in/${name}`, deliver };
}

async function failedSend(draft: Draft): Promise<string> {
  let requestId = "";
  await draft.send(
    courier(async (message) => {
      requestId = message.requestId;
      throw new Error("The engine stopped.");
    }),
  );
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
  await draft.send(courier(async () => {}));
  expect(new Draft("key").text.value).toBe("");
  draft.set("Again");
  expect(await failedSend(draft)).not.toBe(id);
});

test("what is typed or taken back during a send stays", async () => {
  const draft = draftWith("First");
  await draft.send(courier(async () => draft.set("First second")));
  draft.restore("Taken back");
  expect(draft.text.value).toBe("Taken back\n\nsecond");
});

test("a file is stored once, and outlives the panel from then on", async () => {
  const draft = draftWith("");
  draft.attach([new File(["a"], "a.txt")]);
  const id = await failedSend(draft);
  const [store, deliver] = [vi.fn(), vi.fn()];
  const reopened = new Draft("key");
  await reopened.send({ store, deliver });
  expect(store).not.toHaveBeenCalled();
  expect(deliver).toHaveBeenCalledWith({ text: "", files: ["in/a.txt"], requestId: id });
  expect(reopened.blank.value).toBe(true);
});

test("with another file, it is another request", async () => {
  const draft = draftWith("Read this");
  const id = await failedSend(draft);
  draft.attach([new File(["a"], "a.txt")]);
  expect(await failedSend(draft)).not.toBe(id);
});

test("too many files are refused together", () => {
  const draft = draftWith("");
  draft.attach(Array.from({ length: 17 }, () => new File([], "a.txt")));
  expect(draft.attachments.value).toEqual([]);
  expect(draft.error.value).toContain("up to 16 files");
});

const page = { id: 3, url: "https://shop.example/", title: "Shop" };

test("a selection outlives the panel, makes another request, and goes with one message", async () => {
  const draft = draftWith("Explain");
  const id = await failedSend(draft);
  draft.share({ ...page, selection: "Sencha" });
  const [reopened, deliver] = [new Draft("key"), vi.fn()];
  await reopened.send(courier(deliver));
  expect(deliver.mock.lastCall?.[0].tab).toEqual({ ...page, selection: "Sencha" });
  expect(deliver.mock.lastCall?.[0].requestId).not.toBe(id);
  expect(new Draft("key").tab.value).toBeUndefined();
});

test("a selection past the limit leaves its page, and says so", () => {
  const draft = draftWith("");
  draft.share({ ...page, selection: "é".repeat(33_000) });
  expect(draft.tab.value).toEqual(page);
  expect(draft.error.value).toContain("longer than 64 KiB");
});
