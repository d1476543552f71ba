import { expect, test } from "vitest";
import { conceal } from "./conceal";

test("only the program of a command is shown", () => {
  const { concealed } = conceal(`{"command": ["npx", "--api-key", "the-secret"]}`);
  expect(concealed).toBe(`{"command": ["#0 npx", "#1 ", "#2 "]}`);
});
