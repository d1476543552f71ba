// The state is null, or {steps: [{text, status, note}], nudgedAt}. A status is open, done or skipped.

const maxSteps = 30;
const choices = { start: "Start", edit: "Change the steps", drop: "Do not start" };

// biome-ignore lint/correctness/noUnusedVariables: Bobbin calls it.
function handle(event) {
  if (event.type === "turnEnd") return atTurnEnd(event);
  return event.tool === "checklist_plan" ? plan(event) : mark(event);
}

function plan({ args, answers: [choice, edited] }) {
  if (!Array.isArray(args.steps)) return { error: "Give steps, a list of texts." };
  let steps = asSteps(args.steps);
  if (steps.length === 0) return { result: "The checklist is dropped.", state: null };
  if (steps.length > maxSteps) return { error: `Give at most ${maxSteps} steps.` };
  const numbered = steps.map(({ text }, at) => `${at + 1}. ${text}`).join("\n");
  if (numbered.length > 1200) return { error: "Shorten the steps: the user has to read them." };

  if (choice === undefined)
    return { ask: { kind: "choose", text: `The plan:\n${numbered}`, options: Object.values(choices) } };
  if (choice === choices.edit) {
    if (edited === undefined) return { ask: { kind: "text", text: "One step to a line.", default: numbered } };
    steps = asSteps((edited ?? "").split("\n"));
  }
  if (choice === null || choice === choices.drop || steps.length === 0) {
    return { error: "The user did not accept the plan. Ask what they want instead.", state: null };
  }
  return report(steps);
}

function mark({ args: { step, status = "done", note }, state }) {
  if (!state) return { error: "There is no checklist. Call checklist_plan first." };
  const marked = state.steps[step - 1];
  if (!marked) return { error: `Give step, a number from 1 to ${state.steps.length}.` };
  if (!["done", "skipped", "open"].includes(status)) return { error: "The status is done, skipped or open." };
  if (status === "skipped" && !note) return { error: "Say in note why the step is skipped." };
  Object.assign(marked, { status, note: note && String(note).slice(0, 300) });
  return report(state.steps);
}

function atTurnEnd({ state, turnsLeft, answers: [goOn] }) {
  const open = state ? countOpen(state.steps) : 0;
  if (open === 0 || turnsLeft === 0) return {};
  // A reminder that led to nothing is not paid for again unasked.
  if (state.nudgedAt === open) {
    if (goOn === undefined)
      return {
        ask: {
          kind: "confirm",
          text: `The model stopped with ${open} of ${state.steps.length} steps open. Keep at them?`,
        },
      };
    if (!goOn) return { state: null };
  }
  return {
    continue: `The checklist still has open steps. Do the next, or mark it skipped.\n${listed(state.steps)}`,
    state: { ...state, nudgedAt: open },
    progress: progressOf(state.steps),
  };
}

function asSteps(texts) {
  return texts
    .map((text) =>
      String(text)
        .replace(/^\s*(\d+[.)]|[-*])\s+/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter(Boolean)
    .map((text) => ({ text, status: "open" }));
}

function countOpen(steps) {
  return steps.filter(({ status }) => status === "open").length;
}

function listed(steps) {
  return steps
    .map(({ text, status, note }, at) => `${at + 1}. [${status}] ${text}${note ? ` (${note})` : ""}`)
    .join("\n");
}

function progressOf(steps) {
  const next = steps.find(({ status }) => status === "open");
  return { text: next?.text ?? "No step is open", percent: 100 - (100 * countOpen(steps)) / steps.length };
}

function report(steps) {
  return { result: listed(steps), state: { steps }, progress: progressOf(steps) };
}
