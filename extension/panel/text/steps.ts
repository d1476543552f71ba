// Tool calls in plain words. Only a call that succeeded is put in the past tense.

import { actionPhrase } from "./actions";
import { hostOf } from "./format";
import { asFields, type Fields, type Phrase, quoted, verbs, words } from "./phrases";
import type { Step, StepState } from "./timeline";

const maxActionsNamed = 3;

/** What a step's state adds to its words. A step that is running or done needs nothing. */
const stateNotes: Record<StepState, string> = {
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

export function noteOf({ call, state }: Step): string {
  return call.name === "ask" && state === "denied" ? "Declined" : stateNotes[state];
}

export function describeStep(step: Step): string {
  const tense = step.state === "ok" ? 2 : step.state === "running" ? 1 : 0;
  const clauses = phrasesOf(step).map(
    ([verb, object], at) => `${at === 0 ? verb[tense] : verb[tense].toLowerCase()} ${object}`,
  );
  if (clauses.length <= maxActionsNamed) return clauses.join(", ");
  const named = clauses.slice(0, maxActionsNamed - 1);
  return `${named.join(", ")} and ${clauses.length - named.length} more actions`;
}

/** A call's arguments as named values, or undefined if they are not a JSON object. */
export function parseArguments(json: string): Fields | undefined {
  try {
    return asFields(JSON.parse(json));
  } catch {
    return undefined;
  }
}

function phrasesOf({ call, result, labels, page: seen }: Step): Phrase[] {
  const fields = parseArguments(call.arguments) ?? {};
  const page = seen ?? result?.blocks.find((block) => block.result)?.result?.page;
  const title = page && quoted(page.title || hostOf(page.url));
  switch (call.name) {
    case "read":
    case "write":
    case "edit":
      return [[verbs[call.name], words(fields.path) || "a file"]];
    case "preview":
      return [[verbs.preview, words(fields.path) || "a page"]];
    case "search":
      if (!call.arguments) return [[verbs.search, "the files"]];
      return words(fields.pattern)
        ? [[verbs.search, `the files for ${quoted(fields.pattern)}`]]
        : [[verbs.list, words(fields.glob) ? `the files in ${words(fields.glob)}` : "the files"]];
    case "bash": {
      const command = words(fields.command) ? quoted(fields.command) : "a command";
      return [fields.background ? [verbs.start, `${command} as a job`] : [verbs.run, command]];
    }
    case "ask":
      return [fields.kind === "progress" ? [verbs.report, "progress"] : [verbs.ask, quoted(fields.text) || "you"]];
    case "pack":
      return [[verbs.load, words(fields.name) ? `the pack ${words(fields.name)}` : "a pack"]];
    case "code":
      return [[verbs.run, "a script"]];
    case "files.read":
    case "files.readBytes":
      return [[verbs.read, words(fields.path) || "a file"]];
    case "files.write":
      return [[verbs.write, words(fields.path) || "a file"]];
    case "files.delete":
      return [[verbs.delete, words(fields.path) || "a file"]];
    case "files.list":
      return [[verbs.list, "the files"]];
    case "model.ask":
      return [[verbs.ask, `the model ${quoted(fields.prompt)}`]];
    case "fetch":
      return [[verbs.send, `${words(fields.method).toUpperCase() || "GET"} ${words(fields.url)}`]];
    case "jobs":
      return [jobsPhrase(fields)];
    case "task":
      return [taskPhrase(fields)];
    case "page_open":
      return [[verbs.open, words(typeof fields.url === "string" && hostOf(fields.url)) || "a page"]];
    case "page_read":
      return [[verbs.read, title || "the page"]];
    case "page_act": {
      const actions = Array.isArray(fields.steps) && fields.steps.length > 0 ? fields.steps : [{}];
      return actions.map((action) => actionPhrase(asFields(action) ?? {}, labels));
    }
    case "page_tabs":
      return [tabsPhrase(fields, title)];
    case "page_screenshot":
      return [[verbs.take, `a screenshot of ${title || "the page"}`]];
    case "page_log":
      return [[verbs.read, fields.log === "console" ? "the page’s console" : "the page’s network log"]];
    case "page_handover":
      return [[verbs.hand, "the tab over to you"]];
    case "web_search":
      return [[verbs.search, words(fields.query) ? `the web for ${quoted(fields.query)}` : "the web"]];
    case "mcp":
      if (words(fields.tool)) return [[verbs.use, toolName(words(fields.tool))]];
      return [[verbs.search, words(fields.find) ? `the tools for ${quoted(fields.find)}` : "the tools"]];
    default:
      return [[verbs.use, toolName(words(call.name)) || "a tool"]];
  }
}

function toolName(name: string): string {
  return name.startsWith("mcp_") ? name.slice("mcp_".length).replaceAll("_", " ") : name;
}

function jobsPhrase(fields: Fields): Phrase {
  const job = typeof fields.id === "number" ? `job ${fields.id}` : "a job";
  if (fields.do === "read") return [verbs.read, `the output of ${job}`];
  if (fields.do === "wait") return [verbs.wait, `for ${job}`];
  if (fields.do === "stop") return [verbs.stop, job];
  if (fields.do === "apply") return [verbs.apply, "changes that were kept aside"];
  return [verbs.list, "the jobs"];
}

function taskPhrase({ do: action, id, prompts, background }: Fields): Phrase {
  const task = typeof id === "number" ? `task ${id}` : "the tasks";
  if (action === "wait") return [verbs.wait, `for ${task}`];
  if (action === "stop") return [verbs.stop, task];
  if (action === "list") return [verbs.list, task];
  const tasks = Array.isArray(prompts) && prompts.length > 1 ? `${prompts.length} tasks` : "a task";
  return background ? [verbs.start, `${tasks} in the background`] : [verbs.hand, `work to ${tasks}`];
}

function tabsPhrase(fields: Fields, title: string | undefined): Phrase {
  if (fields.do === "close") return [verbs.close, "a tab"];
  if (fields.do === "reload") return [verbs.reload, title || "the page"];
  if (fields.do === "back" || fields.do === "forward") return [verbs.go, `${fields.do}${title ? ` to ${title}` : ""}`];
  return [verbs.list, "the open tabs"];
}
