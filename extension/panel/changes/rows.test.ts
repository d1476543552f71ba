import { expect, test } from "vitest";
import { layOut, sliceSpans } from "./rows";

function laidOut(...lines: string[]) {
  const changes = { "+": "added", "-": "removed" } as const;
  return layOut({
    from: 10,
    to: 20,
    lines: lines.map((line) => ({ change: changes[line[0] as "+"], text: line.slice(1) })),
  });
}

test("a removed line faces the one that replaces it", () => {
  const { pairs } = laidOut(" a\n", "-b\n", "-c\n", "+x\n", " d\n", "+y\n", " e\n", "-f\n", "+z\n", "+w\n");
  expect(pairs.map(([old, fresh]) => `${old?.from ?? ""}|${fresh?.to ?? ""}`).join(" ")).toBe(
    "10|20 11|21 12| 13|22 |23 14|24 15|25 |26",
  );
});

test("only the words that differ are marked", () => {
  const { lines } = laidOut("-let café = 1; // 😀\n", "+let cafés = 1; // 😀\n", " \n", "-One thing\n", "+Another\n");
  expect(lines.map(({ text, marked }) => marked && text.slice(...marked))).toEqual([
    "café",
    "cafés",
    undefined,
    undefined,
    undefined,
  ]);
});

test("a change of line end is named", () => {
  expect(laidOut("-a\n", "-b", "+a\r\n", "+b\n").lines.map(({ ending }) => ending)).toEqual([
    "LF",
    "no line end",
    "CRLF",
    "LF",
  ]);
});

test("spans are cut at any offset", () => {
  expect(sliceSpans([{ text: "let", kind: "keyword" }, { text: " a" }], 1, 4)).toEqual([
    { text: "et", kind: "keyword" },
    { text: " " },
  ]);
});
