import type { Message, Run } from "../../../wasm/embed/api.gen";
import { hrefOf } from "../state/route";
import { formatMoment } from "./words";

/** What stands in a transcript where a user's message would, for a run of a saved script. */
export function RunEntry({ message, run }: { message: Message; run: Run }) {
  return (
    <article class="entry script-run" data-message={message.id}>
      <h2 class="hint">
        {run.scheduled ? "Scheduled run of " : "You ran "}
        <a href={hrefOf({ screen: "script", script: run.script })} dir="auto">
          {run.name}
        </a>
        , {formatMoment(message.time)}
      </h2>
    </article>
  );
}
