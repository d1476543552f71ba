import { BookmarkPlus } from "lucide";
import { useState } from "preact/hooks";
import { engine } from "../state/engine";
import { threads } from "../state/overview";
import { go } from "../state/route";
import type { Step } from "../text/timeline";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { useScripts } from "./state";

/** Offers to save a step, if it is a script that worked. */
export function SaveScript({ thread, step: { call, state, result } }: { thread: string; step: Step }) {
  const home = threads.value.find(({ id }) => id === thread);
  if (call.name !== "code" || state !== "ok" || !result || home?.place) return null;
  const save = () =>
    openDialog("Save this script", (close) => (
      <SaveForm thread={thread} message={result.id} title={home?.title ?? ""} close={close} />
    ));
  return (
    <div class="buttons">
      <Button icon={BookmarkPlus} onClick={save}>
        Save script
      </Button>
    </div>
  );
}

function SaveForm({ title, close, ...step }: { thread: string; message: number; title: string; close(): void }) {
  const [name, setName] = useState(title);
  const typed = name.trim().replace(/\s+/g, " ").normalize("NFC").toLowerCase();
  const replace = Boolean(useScripts().value?.some((script) => script.name.toLowerCase() === typed));
  const save = async () => {
    const { id } = await engine.call("scripts.save", { ...step, name, replace });
    go({ screen: "script", script: id });
  };
  return (
    <DialogForm verb={replace ? "Replace" : "Save"} work={save} close={close}>
      <TextField
        label="Name"
        hint={
          replace
            ? "A saved script has this name. This one takes its place, and its schedule."
            : "Run it again in this thread, with one click or on a schedule. That needs no model."
        }
        value={name}
        onInput={setName}
      />
    </DialogForm>
  );
}
