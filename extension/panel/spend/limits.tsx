import { useState } from "preact/hooks";
import type { Thread } from "../../../wasm/embed/api.gen";
import { rootOf } from "../../task-ids";
import { engine } from "../state/engine";
import { settings } from "../state/overview";
import { formatDollars, parseDollars } from "../text/money";
import { awaitDialog, DialogForm } from "../ui/dialog";
import { TextField } from "../ui/fields";

export function formatLimit(limit: number | undefined): string {
  return limit ? formatDollars(limit) : "None";
}

/** Returns whether the user saved them. With a thread, its own limit is among them, which its tasks share. */
export async function changeLimits(of?: Thread, verb = "Save"): Promise<boolean> {
  const thread = of?.parent ? await engine.call("threads.get", { thread: rootOf(of.id) }) : of;
  return awaitDialog("Spending limits", (close, onSaved) => <Limits {...{ thread, verb, onSaved, close }} />);
}

function Limits({ thread, ...props }: { thread: Thread | undefined; verb: string; onSaved(): void; close(): void }) {
  const [own, setOwn] = useState(String(thread?.spendLimit ?? ""));
  const [each, setEach] = useState(String(settings.value?.threadLimit ?? ""));
  const [day, setDay] = useState(String(settings.value?.dayLimit ?? ""));
  const save = async () => {
    const [spendLimit, threadLimit, dayLimit] = [parseLimit(own), parseLimit(each), parseLimit(day)];
    await engine.call("settings.set", { threadLimit, dayLimit });
    if (thread) await engine.call("threads.update", { thread: thread.id, spendLimit });
    props.onSaved();
  };
  return (
    <DialogForm verb={props.verb} work={save} close={props.close}>
      <p class="hint">
        In US dollars. Bobbin pauses before a request that is likely to pass a limit, or whose price it does not know. A
        long reply can still go over.
      </p>
      {thread && <TextField label="This thread" placeholder="As for each thread" value={own} onInput={setOwn} />}
      <TextField label="Each thread" placeholder="No limit" value={each} onInput={setEach} />
      <TextField label="Each day" placeholder="No limit" value={day} onInput={setDay} />
    </DialogForm>
  );
}

// To the engine 0 is no limit, which is the opposite of what someone who types it wants.
function parseLimit(text: string): number {
  const limit = parseDollars(text);
  if (limit === 0 && text.trim()) throw new Error("A limit must be more than 0. For no limit, leave the field empty.");
  return limit;
}
