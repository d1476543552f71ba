// What a thread's bar and the folder's screen both show.

import { History } from "lucide";
import type { FolderState } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { count } from "../text/format";
import { Ways } from "../thread/ways";
import { useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Switch } from "../ui/fields";
import { attempt } from "../ui/notices";
import { allowAgain } from "./access";
import { report } from "./state";

export function AtOnceSwitch(props: { on: boolean; onChange(on: boolean): unknown }) {
  return (
    <Switch
      label="Write changes at once"
      hint="Bobbin can then try its edits on your dev server. They are not shown to you first, and a server that watches the folder runs them."
      {...props}
    />
  );
}

export function ApplyButton({ thread, state, short }: { thread: string; state: FolderState; short?: boolean }) {
  const action = useAction();
  const apply = async () => report(await engine.call("folder.apply", { thread, version: state.version }));
  return (
    <Button look="primary" busy={Boolean(action.busy)} onClick={() => action.run(() => attempt(apply))}>
      {short ? "Apply" : `Apply ${count(state.ready, "change")}`}
    </Button>
  );
}

export function AllowButton({ thread, folder }: { thread: string; folder: string }) {
  const action = useAction();
  const allow = () => action.run(() => attempt(() => allowAgain(thread, folder)));
  return (
    <Button look="primary" busy={Boolean(action.busy)} onClick={allow}>
      Allow access
    </Button>
  );
}

const namedFiles = 3;

/** With `held`, a turn waits for the choice. */
export function UndoOffer({ thread, state, held }: { thread: string; state: FolderState; held?: boolean }) {
  const { undo, undoTotal } = state;
  const goOn = async () => held && engine.call("turn.retry", { thread });
  if (undoTotal === 0) return held ? <Ways ways={[{ label: "Go on with the turn", run: goOn }]} /> : null;
  const named = undo.slice(0, namedFiles);
  const takeBack = async () => report(await engine.call("folder.undo", { thread }), "Undid");
  return (
    <Card title="Undo the changes on disk too?" icon={History} tone="accent">
      <p class="folder-text">
        The folder still has what was applied to {named.join(", ")}
        {undoTotal > named.length && ` and ${undoTotal - named.length} more`}. If you keep it, the next turn reads it
        in.
      </p>
      <Ways
        ways={[
          { label: "Undo on disk", primary: true, run: () => takeBack().then(goOn) },
          { label: "Keep it", run: () => engine.call("folder.undo", { thread, decline: true }).then(goOn) },
        ]}
      />
    </Card>
  );
}
