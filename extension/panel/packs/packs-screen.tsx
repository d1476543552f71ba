import { FileArchive, FolderUp, Info, Trash2 } from "lucide";
import type { Pack } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { go } from "../state/route";
import type { Picked } from "../transfer/pick";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { confirmDanger } from "../ui/dialog";
import { Switch } from "../ui/fields";
import { Menu } from "../ui/menu";
import { attempt } from "../ui/notices";
import { pick, useDrop } from "../ui/picker";
import { Page } from "../ui/screen";
import { Asks, offerPicked, showPack } from "./offer";
import { listPacks, packChanges } from "./state";

export function PacksScreen() {
  const { value: list, error } = useAnswer(listPacks, [packChanges.value]);
  const action = useAction();
  const add = async (picking: Promise<Picked[]>) => {
    const picked = await picking;
    await action.run(async () => {
      for (const one of picked) await offerPicked(one);
    });
  };
  useDrop((dropped) => attempt(() => add(dropped)), []);
  const examples = list?.examples.filter(({ name }) => !list.packs.some((pack) => pack.name === name)) ?? [];
  return (
    <Page title="Packs" back={() => go({ screen: "settings" })}>
      <section class="stack tight">
        <p class="hint">
          A pack teaches the model a task. Any skill with a SKILL.md is one. Drop it here, or choose it.
        </p>
        <div class="buttons">
          <Button icon={FolderUp} onClick={() => add(pick("folder"))}>
            Add a folder
          </Button>
          <Button icon={FileArchive} onClick={() => add(pick("files"))}>
            Add a zip
          </Button>
        </div>
        <ErrorNote text={action.error ?? error} />
      </section>
      {Boolean(list?.packs.length) && (
        <section>
          <h2>Installed</h2>
          <ul class="group">
            {list?.packs.map((pack) => (
              <Installed key={pack.name} pack={pack} />
            ))}
          </ul>
        </section>
      )}
      {examples.length > 0 && (
        <section>
          <h2>Examples</h2>
          <ul class="group">
            {examples.map((pack) => (
              <Example key={pack.name} pack={pack} />
            ))}
          </ul>
        </section>
      )}
    </Page>
  );
}

function Installed({ pack: { name, description, enabled = false } }: { pack: Pack }) {
  const remove = () =>
    confirmDanger({
      title: `Remove ${name}?`,
      text: "Threads lose its tools. They keep its state, and the files that it added.",
      verb: "Remove",
      work: () => engine.call("packs.remove", { pack: name }),
    });
  const items = () => [
    { label: "Details", icon: Info, run: () => attempt(() => showPack({ installed: name })) },
    { label: "Remove", icon: Trash2, run: remove },
  ];
  const change = (on: boolean) => attempt(() => engine.call("packs.update", { pack: name, enabled: on }));
  return (
    <li class="pack-row">
      <Switch label={name} hint={description} on={enabled} onChange={change} />
      <Menu label={`Actions for ${name}`} items={items} />
    </li>
  );
}

function Example({ pack }: { pack: Pack }) {
  const action = useAction();
  const install = () => action.run(() => engine.call("packs.install", { example: pack.name, digest: pack.digest }));
  return (
    <li class="stack tight pack-example">
      <strong>{pack.name}</strong>
      <p class="hint">{pack.description}</p>
      <Asks pack={pack} />
      <div class="buttons">
        <Button busy={Boolean(action.busy)} onClick={install}>
          Install <span class="unseen">{pack.name}</span>
        </Button>
        <Button look="quiet" onClick={() => attempt(() => showPack({ example: pack.name }))}>
          Details <span class="unseen">of {pack.name}</span>
        </Button>
      </div>
      <ErrorNote text={action.error} />
    </li>
  );
}
