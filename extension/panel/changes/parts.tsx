// What a turn's card and its screen of diffs both show.

import { Redo2, Undo2 } from "lucide";
import type { ChangedFile, ChangePage } from "../../../wasm/embed/api.gen";
import { iconOf } from "../files/icons";
import { count, formatBytes } from "../text/format";
import { baseName, folderOf } from "../text/paths";
import { useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { revert } from "./revert";

export interface TurnRef {
  thread: string;
  /** The turn's last message. */
  message: number;
}

export function headlineOf({ total, git = 0 }: ChangePage): string {
  return total > git ? `${count(total - git, "file")} changed` : "Git’s records changed";
}

export function GitNote({ page }: { page: ChangePage }) {
  return page.git ? <p class="hint git-note">{count(page.git, "file")} under .git, which Revert all includes</p> : null;
}

export function ChangeName({ file }: { file: ChangedFile }) {
  const state = { current: "", reverted: "Reverted", superseded: "Changed since" }[file.state];
  const change = { added: "New", edited: "", deleted: "Deleted" }[file.change];
  return (
    <>
      <Icon of={iconOf(file)} />
      <bdi class="one-line name" title={file.path}>
        {baseName(file.path)}
      </bdi>
      <span class="hint one-line grow">{[state || change, folderOf(file.path)].filter(Boolean).join(" · ")}</span>
    </>
  );
}

export function LineCounts({ file: { lines, size, kind } }: { file: ChangedFile }) {
  return (
    <span class="line-counts">
      {!lines && !kind && formatBytes(size)}
      {lines && (lines.added > 0 || lines.removed === 0) && (
        <span class="plus">+{lines.added.toLocaleString("en")}</span>
      )}
      {lines && lines.removed > 0 && <span class="minus">−{lines.removed.toLocaleString("en")}</span>}
    </span>
  );
}

export function RevertAll({ turn, page }: { turn: TurnRef; page: ChangePage }) {
  const action = useAction();
  const reapply = page.reverted === page.total;
  return (
    <Button
      look="quiet"
      icon={reapply ? Redo2 : Undo2}
      busy={Boolean(action.busy)}
      onClick={() => action.run(() => revert({ ...turn, reapply }))}
    >
      {reapply ? "Reapply" : "Revert"}
      {page.total > 1 && " all"}
    </Button>
  );
}
