// Tool calls in plain words. Only a call that succeeded is put in the past tense.

import { clip, hostOf } from "./format";
import type { Entry, Step, StepState } from "./timeline";

type Verb = readonly [plain: string, running: string, done: string];
type Phrase = readonly [verb: Verb, object: string];
type Fields = Record<string, unknown>;

const verbs = {
  read: ["Read", "Reading", "Read"],
  write: ["Write", "Writing", "Wrote"],
  edit: ["Edit", "Editing", "Edited"],
  search: ["Search", "Searching", "Searched"],
  list: ["List", "Listing", "Listed"],
  open: ["Open", "Opening", "Opened"],
  click: ["Click", "Clicking", "Clicked"],
  type: ["Type", "Typing", "Typed"],
  act: ["Act", "Acting", "Acted"],
  use: ["Use", "Using", "Used"],
} as const satisfies Record<string, Verb>;

const maxActionsNamed = 3;

/** What a step's state adds to its words. A step that is running or done needs nothing. */
export const stateNotes: Record<StepState, string> = {
  ok: "",
  running: "",
  queued: "Not started",
  question: "Needs your answer",
  error: "Failed",
  denied: "Not allowed",
  stopped: "Stopped",
  unknown: "Outcome unknown",
  unsent: "Not started",
  missing: "No result",
};

export function describeStep(step: Step): string {
  const tense = step.state === "ok" ? 2 : step.state === "running" ? 1 : 0;
  const clauses = phrasesOf(step).map(
    ([verb, object], at) => `${at === 0 ? verb[tense] : verb[tense].toLowerCase()} ${object}`,
  );
  if (clauses.length <= maxActionsNamed) return clauses.join(", ");
  const named = clauses.slice(0, maxActionsNamed - 1);
  return `${named.join(", ")} and ${clauses.length - named.length} more actions`;
}

/** The paths that were written or edited since the user's last message. */
export function writtenLast(entries: Entry[]): Set<unknown> {
  const steps = entries
    .slice(entries.findLastIndex(({ message }) => message.role === "user") + 1)
    .flatMap((entry) => entry.steps);
  const writes = steps.filter(({ call, state }) => state === "ok" && ["write", "edit"].includes(call.name));
  return new Set(writes.map(({ call }) => parseArguments(call.arguments)?.path));
}

/** A call's arguments as named values, or undefined if they are not a JSON object. */
export function parseArguments(json: string): Fields | undefined {
  try {
    return asFields(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function phrasesOf({ call, result, labels }: Step): Phrase[] {
  const fields = parseArguments(call.arguments) ?? {};
  const page = result?.blocks.find((block) => block.result)?.result?.page;
  switch (call.name) {
    case "read":
    case "write":
    case "edit":
      return [[verbs[call.name], words(fields.path) || "a file"]];
    case "search":
      if (!call.arguments) return [[verbs.search, "the files"]];
      return words(fields.pattern)
        ? [[verbs.search, `the files for ${quoted(fields.pattern)}`]]
        : [[verbs.list, words(fields.glob) ? `the files in ${words(fields.glob)}` : "the files"]];
    case "page_open":
      return [[verbs.open, words(typeof fields.url === "string" && hostOf(fields.url)) || "a page"]];
    case "page_read":
      return [[verbs.read, page ? quoted(page.title || hostOf(page.url)) : "the page"]];
    case "page_act": {
      const actions = Array.isArray(fields.steps) && fields.steps.length > 0 ? fields.steps : [{}];
      return actions.map((action) => actionPhrase(asFields(action) ?? {}, labels));
    }
    default:
      return [[verbs.use, words(call.name) || "a tool"]];
  }
}

// What was typed stays in the step's detail: it may be private, and it may be long.
function actionPhrase(action: Fields, labels: Step["labels"]): Phrase {
  const label = quoted(labels[words(action.ref)]);
  if (action.do === "click") return [verbs.click, label || "on the page"];
  if (action.do !== "type") return [verbs.act, "on the page"];
  return [verbs.type, `in ${label || "a field"}${action.submit ? ", with Enter" : ""}`];
}

function asFields(value: unknown): Fields | undefined {
  return value && typeof value === "object" && !Array.isArray(value) ? { ...value } : undefined;
}

function words(value: unknown): string {
  return typeof value === "string" ? clip(value, 60) : "";
}

function quoted(value: unknown): string {
  return words(value) && `“${words(value)}”`;
}
