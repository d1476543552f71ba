import { LatestCall, Script, sourceOf } from "../code/script";
import { LiveOutput } from "../commands/live-output";
import { SaveScript } from "../scripts/save";
import { EndedTasks } from "../tasks/task-tree";
import { parseArguments } from "../text/steps";
import { type Step, textOf } from "../text/timeline";
import { Fold } from "../ui/fold";
import { Attached } from "./attachments";
import { MessageActions } from "./history";
import { CallDetail, Detail, StepHead } from "./step-parts";

interface Props {
  thread: string;
  /** The id of the message that holds the call. */
  message: number;
  step: Step;
  last: boolean;
}

export function StepView({ thread, message, step, last }: Props) {
  const { call, state, result } = step;
  const source = sourceOf(step);
  const unfinished = state === "running" || state === "question" || (state === "unknown" && !result);
  const isScreenshot = call.name === "page_screenshot";
  // No reply follows the run of a saved script, so its result is the answer.
  const isRun = call.id === `run_${message - 1}`;
  const outcome = result && <Detail label="Result" text={textOf(result, "result")} />;
  return (
    <>
      <Fold class={`step ${state}`} message={result?.id} head={<StepHead step={step} />}>
        {() => (
          <>
            {source === undefined ? <CallDetail call={call} /> : <Script {...{ thread, message, step, source }} />}
            {result && (
              <>
                {!isRun && outcome}
                {!isScreenshot && <Attached message={result} />}
                {!isRun && <SaveScript {...{ thread, step }} />}
                <MessageActions {...{ thread, last }} text={textOf(result, "result")} revision={result.revision} />
              </>
            )}
          </>
        )}
      </Fold>
      {isRun && outcome}
      {call.name === "bash" && step.attempt && <LiveOutput thread={thread} source={step.attempt} />}
      {source !== undefined && unfinished && <LatestCall {...{ thread, message, step }} />}
      {result?.tasks && parseArguments(call.arguments)?.do === "start" && (
        <EndedTasks thread={thread} numbers={result.tasks} />
      )}
      {isScreenshot && result && <Attached message={result} unnamed="Screenshot" />}
    </>
  );
}
