import { MessageSquare, Pencil, Play, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { SavedScript, ScriptRun } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { threads } from "../state/overview";
import { go, goToThread, hrefOf } from "../state/route";
import { Detail } from "../thread/step-parts";
import { ErrorNote } from "../ui/action";
import { Button } from "../ui/button";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { Menu, type MenuItem } from "../ui/menu";
import { Page } from "../ui/screen";
import { useShowMore } from "../ui/show-more";
import { editSchedule } from "./schedule-form";
import { runScript } from "./scripts-screen";
import { useLive } from "./state";
import { describeRun, describeSchedule, formatMoment, needsAttention } from "./words";

const toList = () => go({ screen: "scripts" });
const isListed = (thread: string) => threads.value.some(({ id }) => id === thread);

export function ScriptScreen({ id }: { id: string }) {
  const ref = { script: id };
  const { value, error } = useLive(
    () => Promise.all([engine.call("scripts.get", ref), engine.call("scripts.runs", ref)]),
    "scripts",
  );
  const [script, history] = value ?? [];
  return (
    <Page
      title={script?.name ?? "Saved script"}
      back={toList}
      tools={script && <Menu label="Script actions" items={() => menuOf(script)} />}
    >
      {script && (
        <>
          <Running script={script} />
          <Runs runs={history?.runs ?? []} />
          <Detail label="Source" text={script.source ?? ""} language="javascript" />
        </>
      )}
      <ErrorNote text={error} />
    </Page>
  );
}

function Running({ script }: { script: SavedScript }) {
  const { schedule, next = 0 } = script;
  const due = next < Date.now() ? "Due now, and waiting for its thread." : `Next run: ${formatMoment(next)}.`;
  return (
    <div class="group">
      <div class="setting">
        <p class="hint grow">It runs in its thread, under the same switches and approvals.</p>
        <Button look="primary" icon={Play} onClick={() => runScript(script)}>
          Run now
        </Button>
      </div>
      <div class="setting">
        <div class="grow">
          <strong>{schedule ? describeSchedule(schedule) : "No schedule"}</strong>
          {schedule && <p class="hint">{due}</p>}
        </div>
        <Button onClick={() => editSchedule(script)}>Schedule</Button>
      </div>
    </div>
  );
}

function Runs({ runs }: { runs: ScriptRun[] }) {
  const [shown, more] = useShowMore(runs);
  return (
    <section>
      <h2>Runs</h2>
      <ul class="group">
        {shown.map((run) => (
          <RunRow key={run.number} run={run} />
        ))}
        {runs.length === 0 && <li class="setting hint">None yet.</li>}
      </ul>
      {more}
    </section>
  );
}

function RunRow({ run }: { run: ScriptRun }) {
  const { thread, message, text } = run;
  const content = (
    <>
      <strong class={needsAttention(run) ? "attention" : undefined}>{describeRun(run)}</strong>
      <span class="hint two-lines" dir="auto">
        {text}
      </span>
    </>
  );
  return (
    <li class="setting compact">
      {isListed(thread) ? (
        <a class="grow script-link" href={hrefOf({ screen: "thread", thread, message })}>
          {content}
        </a>
      ) : (
        <div class="grow script-link">{content}</div>
      )}
    </li>
  );
}

function menuOf(script: SavedScript): MenuItem[] {
  const rename = () => openDialog("Rename script", (close) => <RenameForm script={script} close={close} />);
  const remove = () =>
    confirmDanger({
      title: "Delete this script?",
      text: `“${script.name}” and its schedule will be gone. Its thread and files stay.`,
      verb: "Delete",
      work: () => engine.call("scripts.delete", { script: script.id }).then(toList),
    });
  const open = { label: "Open its thread", icon: MessageSquare, run: () => goToThread(script.thread) };
  return [
    ...(isListed(script.thread) ? [open] : []),
    { label: "Rename", icon: Pencil, run: rename },
    { label: "Delete", icon: Trash2, danger: true, run: remove },
  ];
}

function RenameForm({ script, close }: { script: SavedScript; close(): void }) {
  const [name, setName] = useState(script.name);
  return (
    <DialogForm verb="Rename" work={() => engine.call("scripts.rename", { script: script.id, name })} close={close}>
      <TextField label="Name" value={name} onInput={setName} />
    </DialogForm>
  );
}
