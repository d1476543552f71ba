// Turns a transcript into what the thread shows: each call beside its result.

import type { Call, Message, Outcome, Page, Thread } from "../../../wasm/embed/api.gen";

/** A result's outcome, or why there is no result. */
export type StepState = Outcome | "running" | "queued" | "missing";

export interface Step {
  call: Call;
  state: StepState;
  /** Set while it runs. */
  attempt?: string | undefined;
  result?: Message;
  /** For a script's call, which has no message: the page that it saw. */
  page?: Page | undefined;
  /** The labels of the page elements that the call names, by ref. */
  labels: Record<string, string>;
}

export interface Entry {
  message: Message;
  steps: Step[];
}

export type Progress = Pick<Thread, "status" | "activity" | "unknown">;

/** Without `progress`, the messages end before the thread does. */
export function timeline(messages: Message[], progress: Progress | undefined): Entry[] {
  const entries: Entry[] = [];
  const outlines: Map<string, string>[] = [];
  for (const message of messages) {
    const result = message.blocks.find((block) => block.result)?.result;
    if (!result) {
      const calls = message.blocks.flatMap((block) => block.call ?? []);
      entries.push({ message, steps: calls.map((call) => openStep(call, outlines)) });
      continue;
    }
    if (result.page) outlines.push(outlineOf(message));
    const done = { state: result.outcome, result: message };
    const step = entries.at(-1)?.steps.find((it) => it.call.id === result.call && !it.result);
    if (step) {
      Object.assign(step, done);
    } else {
      // Its call is on an older page.
      const call = { id: result.call, name: result.name, arguments: "" };
      entries.push({ message, steps: [{ call, labels: {}, ...done }] });
    }
  }
  const last = entries.at(-1);
  if (last && progress)
    markOpenSteps(
      last.steps.filter((step) => !step.result),
      progress,
    );
  if (last && !progress) last.steps = last.steps.filter((step) => step.result);
  return entries;
}

export function textOf(message: Message, type: "text" | "reasoning" | "result" = "text"): string {
  return message.blocks.flatMap((block) => (block.type === type && block.text ? block.text : [])).join("\n\n");
}

/** The revision that keeps an entry whole, with the results of its steps. */
export function revisionOf({ message, steps }: Entry): number {
  return (steps.findLast((step) => step.result)?.result ?? message).revision;
}

function markOpenSteps(steps: Step[], { status, activity, unknown }: Progress): void {
  for (const [at, step] of steps.entries()) {
    if (status === "running") {
      step.state = activity?.call === step.call.id ? "running" : "queued";
      if (step.state === "running") step.attempt = activity?.attempt;
    } else if (status === "waiting") {
      step.state = at === 0 ? "question" : "queued";
    } else if (status === "interrupted" && unknown?.tool) {
      step.state = at === 0 ? "unknown" : "queued";
    }
  }
}

function openStep(call: Call, outlines: Map<string, string>[]): Step {
  const labels: Record<string, string> = {};
  const refs = call.name === "page_act" ? call.arguments.matchAll(/"(e\d+)"/g) : [];
  for (const [, ref = ""] of refs) {
    const label = outlines.findLast((outline) => outline.has(ref))?.get(ref);
    if (label) labels[ref] = label;
  }
  return { call, state: "missing", labels };
}

const outlineCache = new WeakMap<Message, Map<string, string>>();
const outlineLine = /^[ +~]*\w+ "((?:[^"\\\n]|\\.)*)" \[(e\d+)\]/gm;

function outlineOf(message: Message): Map<string, string> {
  let outline = outlineCache.get(message);
  if (!outline) {
    outline = new Map();
    for (const [, label = "", ref = ""] of textOf(message, "result").matchAll(outlineLine)) {
      outline.set(ref, label.replace(/\\(.)/g, "$1"));
    }
    outlineCache.set(message, outline);
  }
  return outline;
}
