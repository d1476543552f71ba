import { ChevronRight } from "lucide";
import { useState } from "preact/hooks";
import type { FolderChange, Side } from "../../../wasm/embed/api.gen";
import { DiffView } from "../changes/diff-view";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { report } from "./state";

/** One change that is not on disk, with its diff against the disk and what can be done about it. */
export function PendingChange({ thread, change, version }: { thread: string; change: FolderChange; version: string }) {
  const { path, state, reason, disk } = change;
  const [open, setOpen] = useState(false);
  const action = useAction();
  if (state === "refused" || state === "ignored") {
    return (
      <div class="group folder-note folder-text">
        <bdi>{path}</bdi>
        <p class="hint">{reason}</p>
      </div>
    );
  }
  const apply = async () => report(await engine.call("folder.apply", { thread, paths: [path], version }));
  const keep = async (keep: Side) => {
    const applied = await engine.call("folder.resolve", { thread, path, keep, disk });
    if (keep === "thread") report(applied);
  };
  const button = (label: string, work: () => Promise<void>) => (
    <Button busy={action.busy === label} onClick={() => action.run(work, label)}>
      {label}
      <span class="unseen"> for {path}</span>
    </Button>
  );
  const conflict = state === "conflict";
  return (
    <div class="group file-change">
      <div class="change-row">
        <button type="button" class="grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon of={ChevronRight} class="chevron" />
          <bdi class="grow folder-text">{path}</bdi>
          <span class="hint">{{ added: "New", edited: "Edited", deleted: "Deleted" }[change.change]}</span>
        </button>
      </div>
      {open && <DiffView key={`${version}${disk}`} method="folder.diff" of={{ thread, path }} split={false} />}
      {(open || reason) && (
        <div class="stack tight folder-note">
          {reason && (
            <p class="hint folder-text">
              {reason}
              {conflict && open && " The lines with − are the disk’s."}
            </p>
          )}
          <div class="buttons">
            {conflict ? button("Overwrite the disk", () => keep("thread")) : button("Write this", apply)}
            {state !== "optional" && button(conflict ? "Take the disk’s" : "Discard", () => keep("disk"))}
          </div>
          <ErrorNote text={action.error} />
        </div>
      )}
    </div>
  );
}
