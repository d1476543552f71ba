import { describe, expect, test } from "vitest";
import type { Message, Outcome } from "../../../wasm/embed/api.gen";
import { describeStep, noteOf } from "./steps";
import { type Progress, revisionOf, timeline } from "./timeline";

let lastId = 0;

function message(role: Message["role"], blocks: Message["blocks"]): Message {
  lastId++;
  return { id: lastId, revision: lastId, role, time: 0, blocks };
}

function calls(...list: [name: string, args: unknown][]): Message {
  return message(
    "assistant",
    list.map(([name, args], at) => ({
      type: "call",
      call: { id: `c${at}`, name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    })),
  );
}

function result(outcome: Outcome, text = "", name = "write"): Message {
  const page = { url: "https://shop.example/tea", title: "Tea shop" };
  return message("tool", [{ type: "result", text, result: { call: "c0", name, outcome, page } }]);
}

function wording(messages: Message[], progress: Progress = { status: "idle" }): string[] {
  return timeline(messages, progress).flatMap(({ steps }) =>
    steps.map((step) => [describeStep(step), noteOf(step)].filter(Boolean).join(" / ")),
  );
}

const write = (path = "prices.csv"): [string, unknown] => ["write", { path, content: "x" }];

describe("a step's words", () => {
  test.each<[string, unknown, string]>([
    ["write", { path: "prices.csv" }, "Wrote prices.csv"],
    ["edit", { path: "a\nb.txt" }, "Edited a b.txt"],
    ["search", { pattern: "tea" }, "Searched the files for “tea”"],
    ["search", {}, "Listed the files"],
    ["page_open", { url: "https://shop.example/tea?x=1" }, "Opened shop.example"],
    ["page_read", {}, "Read “Tea shop”"],
    ["page_act", { steps: [null] }, "Acted on the page"],
    [
      "page_act",
      { steps: Array(5).fill({ do: "click" }) },
      "Clicked on the page, clicked on the page and 3 more actions",
    ],
    ["write", '{"path": "cut', "Wrote a file"],
    ["write", { path: 7 }, "Wrote a file"],
    ["page_tabs", {}, "Listed the open tabs"],
    ["page_tabs", { do: "close", tab: 2 }, "Closed a tab"],
    ["page_tabs", { do: "back" }, "Went back to “Tea shop”"],
    ["page_tabs", { do: "reload" }, "Reloaded “Tea shop”"],
    ["page_screenshot", {}, "Took a screenshot of “Tea shop”"],
    ["page_log", { log: "console" }, "Read the page’s console"],
    ["page_log", {}, "Read the page’s network log"],
    ["page_handover", { reason: "Sign in" }, "Handed the tab over to you"],
    ["web_search", { query: "sencha" }, "Searched the web for “sencha”"],
    ["teleport", [], "Used teleport"],
  ])("%s %j", (name, args, want) => expect(wording([calls([name, args]), result("ok")])).toEqual([want]));

  test.each<[Outcome, string]>([
    ["error", "Failed"],
    ["denied", "Not allowed"],
    ["stopped", "Stopped"],
    ["unknown", "Outcome unknown"],
  ])("never claim that a step was done when it is %s", (outcome, note) => {
    expect(wording([calls(write()), result(outcome)])).toEqual([`Write prices.csv / ${note}`]);
  });

  test("name elements by their labels, and leave out what was typed", () => {
    const outline = 'form "News"\n  textbox "Email" [e7] value=""\n+ button "Say \\"yes\\"" [e9]';
    const steps = [
      { do: "type", ref: "e7", text: "secret" },
      { do: "click", ref: "e9" },
    ];
    const messages = [calls(["page_read", {}]), result("ok", outline), calls(["page_act", { steps }]), result("ok")];
    expect(wording(messages)[1]).toBe('Typed in “Email”, clicked “Say "yes"”');
  });
});

test.each<[object, string]>([
  [{ do: "click", x: 0, y: 20 }, "Clicked a point on the page"],
  [{ do: "click", ref: "e1", count: 2 }, "Double-clicked “One”"],
  [{ do: "click", ref: "e1", button: "right" }, "Right-clicked “One”"],
  [{ do: "hover", ref: "e1" }, "Hovered over “One”"],
  [{ do: "type", ref: "e1", secret: "Work", submit: true }, "Typed the saved password “Work” in “One”, with Enter"],
  [{ do: "select", ref: "e1", option: "Large" }, "Chose “Large” in “One”"],
  [{ do: "check", ref: "e1" }, "Checked “One”"],
  [{ do: "check", ref: "e3", checked: false }, "Unchecked a box"],
  [{ do: "press", key: "Control+a", ref: "e1" }, "Pressed Control+a in “One”"],
  [{ do: "press", key: " " }, "Pressed Space"],
  [{ do: "scroll" }, "Scrolled down"],
  [{ do: "scroll", to: "end", ref: "e2" }, "Scrolled to the end in “Two”"],
  [{ do: "drag", ref: "e1", toRef: "e2" }, "Dragged “One” to “Two”"],
  [{ do: "upload", paths: ["cv.pdf"] }, "Uploaded cv.pdf"],
  [{ do: "upload", paths: ["a", "b"] }, "Uploaded 2 files"],
  [{ do: "download", ref: "e2" }, "Downloaded “Two”"],
  [{ do: "download", url: "/bills/may.pdf?from=a/b" }, "Downloaded may.pdf"],
  [{ do: "dialog", accept: true }, "Accepted the page’s dialog"],
  [{ do: "dialog" }, "Dismissed the page’s dialog"],
  [{ do: "wait", text: "Paid" }, "Waited for “Paid”"],
  [{ do: "wait", gone: "Loading" }, "Waited for “Loading” to go"],
])("the page step %j is in plain words", (step, want) => {
  const read = [calls(["page_read", {}]), result("ok", 'button "One" [e1]\nlink "Two" [e2]')];
  expect(wording([...read, calls(["page_act", { steps: [step] }]), result("ok")])[1]).toBe(want);
});

describe("a call with no result", () => {
  const two = [calls(write("a"), write("b"))];

  test.each<[Progress, string[]]>([
    [{ status: "running", activity: { kind: "tool", call: "c0" } }, ["Writing a", "Write b / Not started"]],
    [{ status: "waiting" }, ["Write a / Needs your answer", "Write b / Not started"]],
    [
      { status: "interrupted", unknown: { attempt: "x", tool: "write" } },
      ["Write a / Outcome unknown", "Write b / Not started"],
    ],
    [{ status: "idle" }, ["Write a / No result", "Write b / No result"]],
  ])("follows the thread: %j", (progress, want) => expect(wording(two, progress)).toEqual(want));

  test("is not running because a later reply reuses its id", () => {
    const progress: Progress = { status: "running", activity: { kind: "tool", call: "c0" } };
    expect(wording([calls(write("a")), calls(write("b"))], progress)).toEqual(["Write a / No result", "Writing b"]);
  });
});

test("a result whose call is on an older page is still shown", () => {
  expect(wording([result("ok")])).toEqual(["Wrote a file"]);
});

test("rewinding to a reply keeps the results of its calls", () => {
  const messages = [calls(write()), result("ok")];
  expect(timeline(messages, { status: "idle" }).map(revisionOf)).toEqual([messages[1]?.revision]);
});
