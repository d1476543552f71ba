import { expect, test, vi } from "vitest";
import { isUnencrypted } from "./pair";

vi.mock("../state/engine", () => ({}));
vi.mock("../settings/unlock", () => ({}));

test.each([
  [" 192.168.1.5:7457 ", true],
  ["http://desk.local:7457/", true],
  ["127.0.0.1:7457", false],
  ["http://LOCALHOST:7457", false],
  ["https://192.168.1.5", false],
  ["bobbin.example.org", false],
  ["", false],
])("%j crosses a network unencrypted: %s", (typed, want) => {
  expect(isUnencrypted(typed)).toBe(want);
});
