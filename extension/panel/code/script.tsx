// The script of a code call, and the calls that it makes.

import type { ScriptCall } from "../../../wasm/embed/api.gen";
import { LiveOutput } from "../commands/live-output";
import { parseArguments } from "../text/steps";
import type { Step } from "../text/timeline";
import { CallDetail, Detail, StepHead } from "../thread/step-parts";
import { Fold } from "../ui/fold";
import { useShowMore } from "../ui/show-more";
import { useScriptCalls } from "./script-calls";

interface Props {
  thread: string;
  /** The id of the message that holds the call. */
  message: number;
  step: Step;
}

export function sourceOf({ call }: Step): string | undefined {
  const source = call.name === "code" ? parseArguments(call.arguments)?.source : undefined;
  return typeof source === "string" ? source : undefined;
}

export function Script({ thread, message, step, source }: Props & { source: string }) {
  const { value: calls = [], error } = useScriptCalls(thread, message, step);
  const [shown, more] = useShowMore(calls);
  return (
    <>
      <Detail label="Script" text={source} language="javascript" />
      {error && <p class="hint">Its calls could not be read. {error}</p>}
      {calls.length > 0 && (
        <div class="script-calls">
          <p class="hint">{tally(calls)}</p>
          {shown.map((call) => (
            <CallView key={call.number} call={call} script={step} />
          ))}
          {more}
        </div>
      )}
    </>
  );
}

/** What an unfinished script is at, which shows without unfolding it. */
export function LatestCall({ thread, message, step }: Props) {
  const call = useScriptCalls(thread, message, step).value?.at(-1);
  if (!call) return null;
  return (
    <div class="script-latest">
      <CallView key={call.number} call={call} script={step} lead={`Call ${call.number}:`} />
      {call.name === "bash" && !call.outcome && <LiveOutput thread={thread} source={call.attempt} />}
    </div>
  );
}

function tally(calls: ScriptCall[]): string {
  const failed = calls.filter(({ outcome }) => outcome && outcome !== "ok" && outcome !== "question").length;
  return `${calls.length === 1 ? "1 call" : `${calls.length} calls`}${failed ? `, ${failed} not successful` : ""}`;
}

function CallView({ call, script, lead }: { call: ScriptCall; script: Step; lead?: string }) {
  const step = stepOf(call, script);
  return (
    <Fold class={`step ${step.state}`} head={<StepHead step={step} lead={lead} />}>
      {() => (
        <>
          <CallDetail call={step.call} />
          {call.text && <Detail label="Result" text={call.text} />}
        </>
      )}
    </Fold>
  );
}

function stepOf({ attempt, outcome, page, ...call }: ScriptCall, script: Step): Step {
  // A question that the script no longer waits at was never allowed.
  const abandoned = outcome === "question" && script.state !== "question" && script.state !== "running";
  const open = script.state === "running" ? "running" : "unknown";
  return { call: { ...call, id: attempt }, state: abandoned ? "unsent" : (outcome ?? open), page, labels: {} };
}
