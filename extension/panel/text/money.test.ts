import { expect, test } from "vitest";
import { formatCost, formatDollars, parseDollars } from "./money";

test("a small amount does not look like nothing", () => {
  const shown = [0, 0.000012, 0.0456, 0.05, 0.0999, 1234.5].map(formatDollars);
  expect(shown).toEqual(["$0.00", "$0.000012", "$0.046", "$0.05", "$0.10", "$1,234.50"]);
});

test("an unknown cost is not zero", () => {
  expect(formatCost({ cost: 0, unknown: 0 })).toBe("$0.00");
  expect(formatCost({ cost: 0, unknown: 2 })).toBe("Unknown");
  expect(formatCost({ cost: 1.5, unknown: 1 })).toBe("$1.50 + unknown");
});

test("amounts are read as people type them", () => {
  const typed = ["", " 5 ", "$0.50", "0,50", "0,075", ".5", "5.", "2 USD", "3$", "1,000.00"];
  expect(typed.map(parseDollars)).toEqual([0, 5, 0.5, 0.5, 0.075, 0.5, 5, 2, 3, 1000]);
});

test.each(["1,000", "-1", "five", "1e3", "€5", "1.2.3"])("%s is refused", (typed) => {
  expect(() => parseDollars(typed)).toThrow();
});
