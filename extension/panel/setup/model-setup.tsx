import { ArrowLeft } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Connection } from "../../../wasm/embed/api.gen";
import { ModelForm } from "../models/model-form";
import type { ModelChoice } from "../state/models";
import { connectionName, connections } from "../state/overview";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { AddConnection } from "./add-connection";

type Save = (choice: ModelChoice) => Promise<unknown>;

export function chooseModel(title: string, current: ModelChoice | undefined, save: Save): void {
  openDialog(title, (close) => <ModelSetup current={current} save={(choice) => save(choice).then(close)} />);
}

export function addConnection(save: Save): void {
  openDialog("Add a connection", (close) => <ModelSetup add save={(choice) => save(choice).then(close)} />);
}

interface Props {
  current?: ModelChoice | undefined;
  /** Start with a new connection, even if there are some. */
  add?: boolean;
  /** What goes above each of the two steps. */
  heads?: { connection: ComponentChildren; model: ComponentChildren };
  save: Save;
}

/** The way to a model: a connection, if one is needed, and then one of its models. */
export function ModelSetup({ current, add, heads, save }: Props) {
  const all = connections.value;
  const [id, setId] = useState(add ? undefined : (all.find((it) => it.id === current?.connection) ?? all[0])?.id);
  const [added, setAdded] = useState<string>();
  const [left, setLeft] = useState<Connection>();
  const connection = all.find((it) => it.id === id);
  if (!connection) {
    const onSaved = (saved: string) => {
      setAdded(saved);
      setId(saved);
    };
    const back = left && (
      <div class="buttons">
        <Button look="quiet" icon={ArrowLeft} onClick={() => setId(left.id)}>
          Back to {connectionName(left)}
        </Button>
      </div>
    );
    return <AddConnection greeting={back || heads?.connection} onSaved={onSaved} />;
  }
  return (
    <>
      {heads?.model}
      <ModelForm
        connection={connection}
        current={current}
        untried={!current || added === id}
        onConnection={(next) => {
          setLeft(connection);
          setId(next);
        }}
        save={save}
      />
    </>
  );
}
