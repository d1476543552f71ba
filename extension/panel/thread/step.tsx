import { Ban, Check, CircleDashed, CircleHelp, CircleStop, CircleX, Hand, type IconNode, LoaderCircle } from "lucide";
import { LiveOutput } from "../commands/live-output";
import { describeStep, noteOf, parseArguments } from "../text/steps";
import { type Step, type StepState, textOf } from "../text/timeline";
import { CopyButton } from "../ui/button";
import { Elapsed } from "../ui/elapsed";
import { Fold } from "../ui/fold";
import { Icon } from "../ui/icon";
import { Attached } from "./attachments";
import { MessageActions } from "./history";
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

export function StepView({ thread, step, last }: { thread: string; step: Step; last: boolean }) {
  const { call, state, result } = step;
  const head = (
    <>
      <Icon of={stateIcons[state]} class={state === "running" ? "spin" : "state"} />
      <span>
        {describeStep(step)} {noteOf(step) && <span class="state note">{noteOf(step)}</span>}
        {state === "running" && <Elapsed />}
      </span>
    </>
  );
  const isScreenshot = call.name === "page_screenshot";
  return (
    <>
      <Fold class={`step ${state}`} message={result?.id} head={head}>
        {() => (
          <>
            <Detail label={`Call to ${call.name}`} text={readable(call.arguments)} />
            {result && (
              <>
                <Detail label="Result" text={textOf(result, "result")} />
                {!isScreenshot && <Attached message={result} />}
                <MessageActions {...{ thread, last }} text={textOf(result, "result")} revision={result.revision} />
              </>
            )}
          </>
        )}
      </Fold>
      {call.name === "bash" && step.attempt && <LiveOutput thread={thread} source={step.attempt} />}
      {isScreenshot && result && <Attached message={result} unnamed="Screenshot" />}
    </>
  );
}

function Detail({ label, text }: { label: string; text: string }) {
  return (
    <div class="detail">
      <div class="row">
        <p class="hint grow">{label}</p>
        {text && <CopyButton text={text} label={`Copy: ${label}`} />}
      </div>
      {text && <Scrolling text={text} />}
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
