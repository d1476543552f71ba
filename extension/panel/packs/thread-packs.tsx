import { Package } from "lucide";
import { useState } from "preact/hooks";
import type { PackNote, Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import type { MenuItem } from "../ui/menu";

export function describeNote({ name, kind }: PackNote): string {
  if (kind === "loaded") return `Loaded the pack ${name}`;
  return kind === "turn" ? `The pack ${name} asked for another turn` : `The pack ${name} had a problem`;
}

export function packItems(thread: Thread): MenuItem[] {
  const run = () => openDialog("Packs in this thread", () => <Loaded thread={thread} />);
  return thread.packs ? [{ label: "Packs", icon: Package, run }] : [];
}

function Loaded({ thread: { id: thread, place } }: { thread: Thread }) {
  const [changes, setChanges] = useState(0);
  const { value, error } = useAnswer(() => engine.call("packs.loaded", { thread }), [changes]);
  const action = useAction();
  const unload = (pack: string) =>
    action.run(() => engine.call("packs.unload", { thread, pack }).then(() => setChanges(changes + 1)));
  const lacking = `It is not enabled ${place === "host" ? "on your computer" : "here"}, so its tools are gone until it is.`;
  return (
    <div class="stack">
      <ul class="group">
        {value?.packs.map(({ name, missing }) => (
          <li key={name} class="setting">
            <div class="grow">
              <strong>{name}</strong>
              {missing && <p class="hint">{lacking}</p>}
            </div>
            <Button onClick={() => unload(name)}>
              Unload <span class="unseen">{name}</span>
            </Button>
          </li>
        ))}
        {value?.packs.length === 0 && <li class="setting hint">None is loaded.</li>}
      </ul>
      <p class="hint">A pack that is unloaded keeps its state, for when it is loaded again.</p>
      <ErrorNote text={action.error ?? error} />
    </div>
  );
}
