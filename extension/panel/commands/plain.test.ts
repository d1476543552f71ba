import { expect, test } from "vitest";
import { asShown } from "./plain";

test("a progress line shows its last state, and Windows line ends lose nothing", () => {
  expect(asShown("a\r\n\x1b[1;32m10%\x1b[0m\r50%\r\nb\n")).toBe("a\n50%\nb");
});
