import { useState } from "preact/hooks";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { openDialog } from "../ui/dialog";
import { Switch } from "../ui/fields";

export function chooseCommands(thread: string): void {
  openDialog("Where commands run", () => <Commands thread={thread} />);
}

function Commands({ thread }: { thread: string }) {
  const [changes, setChanges] = useState(0);
  const { value, error } = useAnswer(() => engine.call("threads.get", { thread }), [changes]);
  const action = useAction();
  const change = (on: boolean) =>
    action.run(async () => {
      await engine.call("threads.update", { thread, commands: on ? "host" : "here" });
      setChanges(changes + 1);
    });
  return (
    <div class="stack">
      <div class="group">
        <Switch
          label="Run commands on my computer"
          hint="With its tools and at its speed, in place of the Linux in this browser."
          on={value?.commands === "host"}
          onChange={change}
        />
      </div>
      <p class="hint">The thread and your keys stay in this browser, which must stay open. Its files are sent along.</p>
      <ErrorNote text={action.error ?? error} />
    </div>
  );
}
