import { Play, ScrollText } from "lucide";
import type { SavedScript } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { go, goBack, goToThread, hrefOf } from "../state/route";
import { ErrorNote } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { attempt } from "../ui/notices";
import { Page } from "../ui/screen";
import { useScripts } from "./state";
import { describeRun, describeSchedule, needsAttention } from "./words";

export function runScript({ id }: SavedScript) {
  return attempt(async () => goToThread((await engine.call("scripts.run", { script: id })).thread));
}

export function ScriptsScreen() {
  const { value: scripts, error } = useScripts();
  return (
    <Page title="Saved scripts" back={goBack}>
      {scripts && (
        <ul class="group">
          {scripts.map((script) => (
            <ScriptRow key={script.id} script={script} />
          ))}
          {scripts.length === 0 && (
            <li class="setting hint">
              None yet. When Bobbin has done a job with a script, open that step and choose “Save script”.
            </li>
          )}
        </ul>
      )}
      <ErrorNote text={error} />
    </Page>
  );
}

function ScriptRow({ script }: { script: SavedScript }) {
  const { id, name, schedule, last } = script;
  return (
    <li class="setting compact">
      <a class="grow script-link" href={hrefOf({ screen: "script", script: id })}>
        <strong dir="auto">{name}</strong>
        {schedule && <span class="hint">{describeSchedule(schedule)}</span>}
        <span class={needsAttention(last) ? "hint attention" : "hint"}>{last ? describeRun(last) : "Not run yet"}</span>
      </a>
      <IconButton icon={Play} label={`Run ${name}`} onClick={() => runScript(script)} />
    </li>
  );
}

/** The way to the scripts from the list of threads, once there are any. */
export function ScriptsRow() {
  const scripts = useScripts().value ?? [];
  const troubled = scripts.filter(({ last }) => needsAttention(last)).length;
  if (scripts.length === 0) return null;
  return (
    <div class="list-foot">
      <Button look="quiet" icon={ScrollText} onClick={() => go({ screen: "scripts" })}>
        Saved scripts
      </Button>
      {troubled > 0 && <span class="hint attention scripts-troubled">{troubled} to check</span>}
    </div>
  );
}
