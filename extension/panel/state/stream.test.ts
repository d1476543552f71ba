import { expect, test } from "vitest";
import { streamOf, withDelta } from "./stream";

const joined = streamOf({ kind: "model", attempt: "a", text: "Hel", reasoning: "Hm", deltas: 2 });

test("a panel that joins late goes on from the text so far", () => {
  expect(withDelta(joined, { attempt: "a", index: 2, text: "lo" })).toEqual({
    attempt: "a",
    text: "Hello",
    tail: "lo",
    reasoning: "Hm",
    next: 3,
  });
});

test("a delta that the text already includes is skipped", () => {
  expect(withDelta(joined, { attempt: "a", index: 1, text: "l" })).toBe(joined);
});

test("a missed delta is a gap", () => {
  expect(withDelta(joined, { attempt: "a", index: 3, text: "!" })).toBe("gap");
  expect(withDelta(undefined, { attempt: "a", index: 1, text: "!" })).toBe("gap");
});

test("a new attempt starts afresh", () => {
  expect(withDelta(joined, { attempt: "b", index: 0, text: "Hi" })).toMatchObject({ text: "Hi", reasoning: "" });
});

test("only a model's reply streams", () => {
  expect(streamOf({ kind: "summary", attempt: "a", text: "So far" })).toBeUndefined();
});
