import { expect, test } from "vitest";
import { clip, formatBytes, formatTokens, parseTokens } from "./format";

test("sizes", () => {
  expect([0, 1, 999, 1000, 9960, 999_600, 64 << 20].map(formatBytes)).toEqual([
    "0 bytes",
    "1 byte",
    "999 bytes",
    "1.0 kB",
    "10 kB",
    "1.0 MB",
    "67 MB",
  ]);
  expect([8192, 128_000, 131_072, 1_048_576].map(formatTokens)).toEqual(["8k", "128k", "128k", "1M"]);
});

test("a context size as people type it", () => {
  expect(["", " 32768 ", "32,768", "32 768", "32K"].map(parseTokens)).toEqual([0, 32768, 32768, 32768, 32000]);
  for (const bad of ["1.5", "-1", "many"]) expect(() => parseTokens(bad)).toThrow("whole number");
});

test("clipping splits no character", () => {
  expect(clip("🧵🧵🧵🧵", 3)).toBe("🧵🧵…");
});
