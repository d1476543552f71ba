import { h, render } from "preact";
import { act } from "preact/test-utils";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { usePace } from "./pace";

let counts: number[];
let parent: Element;

/** It draws nothing, and so needs no DOM. */
function Paced({ pause }: { pause: number }) {
  counts.push(usePace(pause));
  return null;
}

const show = (pause: number) => act(() => render(h(Paced, { pause }), parent));
const pass = (milliseconds: number) => act(() => void vi.advanceTimersByTime(milliseconds));

beforeEach(() => {
  [counts, parent] = [[], {} as Element];
  vi.stubGlobal("document", {});
  vi.useFakeTimers();
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("without a pause, every render counts", async () => {
  for (let piece = 0; piece < 3; piece++) await show(0);
  expect([counts, vi.getTimerCount()]).toEqual([[1, 2, 3], 0]);
});

test("a steady stream counts once in each pause", async () => {
  for (let piece = 0; piece < 9; piece++) {
    await show(40);
    await pass(10);
  }
  expect(counts).toEqual([1, 1, 1, 1, 2, 2, 2, 2, 3]);
});

test("a last render that came too soon is made up for, once", async () => {
  await show(40);
  await show(40);
  await pass(40);
  expect([counts, vi.getTimerCount()]).toEqual([[1, 1, 2], 0]);
});

test("no timer outlives the component", async () => {
  await show(40);
  await show(40);
  await act(() => render(null, parent));
  expect([counts, vi.getTimerCount()]).toEqual([[1, 1], 0]);
});
