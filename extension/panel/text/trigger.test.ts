import { expect, test } from "vitest";
import { mentionOf, triggerAt } from "./trigger";

test.each([
  ["/", "/"],
  ["/Mod", "/Mod"],
  ["@", "@"],
  ["Compare (@src/ä.ts", "@src/ä.ts"],
  ["One\n@two", "@two"],
  ["/etc/hosts", undefined],
  ["Read /new", undefined],
  ["Write to me@example.com", undefined],
  ["@notes and", undefined],
])("at the end of %j, the trigger is %j", (text, typed) => {
  const trigger = triggerAt(text, text.length);
  expect(trigger && text.slice(trigger.start)).toBe(typed);
});

test("a mention in the middle ends at the caret", () => {
  expect(triggerAt("See @no please", 7)).toEqual({ sign: "@", query: "no", start: 4 });
});

test("a name becomes one word", () => {
  expect(mentionOf("see example.com now.txt")).toBe("@see_example.com_now.txt ");
});
