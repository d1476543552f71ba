import { expect, test } from "vitest";
import type { Status, ThreadSummary } from "../../wasm/embed/api.gen";
import { MissedEndings } from "./missed";

function thread(status: Status, more: Partial<ThreadSummary> = {}): ThreadSummary {
  return { id: "a", title: "Trip", status, head: 1, connection: "c", model: "m", created: 0, updated: 0, ...more };
}

test("a turn that ended unheard is told once", () => {
  const missed = new MissedEndings();
  expect(missed.find([thread("running"), thread("failed", { id: "old" })])).toEqual([]);
  expect(missed.find([thread("running")])).toEqual([]);
  expect(missed.find([thread("idle")])).toEqual([{ thread: "a", title: "Trip", status: "idle", text: "" }]);
  expect(missed.find([thread("idle")])).toEqual([]);
});

test("an ending that an event brought is not told again", () => {
  const missed = new MissedEndings();
  missed.heard(thread("running"));
  missed.heard(thread("waiting"));
  expect(missed.find([thread("waiting")])).toEqual([]);
});

test.each([
  ["an interrupted thread", thread("interrupted"), 1],
  ["a thread that moved", thread("moved"), 0],
  ["a task that asks", thread("waiting", { parent: "p" }), 1],
  ["a task that is done", thread("idle", { parent: "p", ended: "done" }), 0],
])("%s follows the engine's rule", (_, after, told) => {
  const missed = new MissedEndings();
  missed.heard({ ...after, status: "running" });
  expect(missed.find([after])).toHaveLength(told);
});
