import { expect, test } from "vitest";
import { unusedPath } from "./paths";

test("an attachment stays in its folder, and replaces no file", () => {
  const taken = new Set(["in/a.png", "in/a (2).png", "in/.env", "in/caf\u00e9.txt"]);
  const paths = ["a.png", ".env", "cafe\u0301.txt", "..\\up\n.txt"].map((name) => unusedPath("in/", name, taken));
  expect(paths).toEqual(["in/a (3).png", "in/.env (2)", "in/caf\u00e9 (2).txt", "in/.._up_.txt"]);
});
