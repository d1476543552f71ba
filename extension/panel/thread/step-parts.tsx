import { Ban, Check, CircleDashed, CircleHelp, CircleStop, CircleX, Hand, type IconNode, LoaderCircle } from "lucide";
import type { Call } from "../../../wasm/embed/api.gen";
import { describeStep, noteOf, parseArguments } from "../text/steps";
import type { Step, StepState } from "../text/timeline";
import { CopyButton } from "../ui/button";
import { Elapsed } from "../ui/elapsed";
import { Icon } from "../ui/icon";
import { Scrolling } from "./markdown";

const stateIcons: Record<StepState, IconNode> = {
  ok: Check,
  running: LoaderCircle,
  queued: CircleDashed,
  question: Hand,
  error: CircleX,
  denied: Ban,
  stopped: CircleStop,
  unknown: CircleHelp,
  unsent: CircleDashed,
  missing: CircleDashed,
};

export function StepHead({ step, lead }: { step: Step; lead?: string | undefined }) {
  const { state } = step;
  return (
    <>
      <Icon of={stateIcons[state]} class={state === "running" ? "spin" : "state"} />
      <span>
        {lead} {describeStep(step)} {noteOf(step) && <span class="state note">{noteOf(step)}</span>}
        {state === "running" && <Elapsed />}
      </span>
    </>
  );
}

export function CallDetail({ call }: { call: Call }) {
  return <Detail label={`Call to ${call.name}`} text={readable(call.arguments)} />;
}

export function Detail({ label, text, language = "" }: { label: string; text: string; language?: string }) {
  return (
    <div class="detail">
      <div class="row">
        <p class="hint grow">{label}</p>
        {text && <CopyButton text={text} label={`Copy: ${label}`} />}
      </div>
      {text && <Scrolling text={text} language={language} />}
    </div>
  );
}

/** One argument to a line, with text as it is and not as a JSON string. */
function readable(json: string): string {
  const fields = parseArguments(json);
  if (!fields) return json;
  return Object.entries(fields)
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
      return `${name}:${typeof value === "string" && text.includes("\n") ? "\n" : " "}${text}`;
    })
    .join("\n");
}
