import { afterEach, expect, test, vi } from "vitest";
import { formatClock, formatWhen } from "./dates";

afterEach(() => vi.unstubAllEnvs());

test("a time follows the computer into another zone", () => {
  const date = new Date("2026-07-01T23:30Z");
  for (const timeZone of ["America/New_York", "Asia/Kolkata"]) {
    vi.stubEnv("TZ", timeZone);
    expect(formatClock(date)).toBe(date.toLocaleTimeString([], { timeStyle: "short", timeZone }));
  }
});

test("a time that no date has is left out", () => {
  expect(formatWhen(9e18)).toBe("");
});
