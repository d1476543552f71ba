import { Plus } from "lucide";
import { useState } from "preact/hooks";
import type { Model } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { type ModelChoice, modelFor } from "../state/models";
import { connectionName, connections } from "../state/overview";
import { parseTokens } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { SelectField, TextField } from "../ui/fields";
import { ConnectionForm } from "./connection-form";
import { ModelField } from "./model-field";

type Save = (choice: ModelChoice) => Promise<unknown>;

export function chooseModel(title: string, current: ModelChoice | undefined, save: Save): void {
  openDialog(title, (close) => <ModelChooser current={current} save={save} close={close} />);
}

interface Props {
  current: ModelChoice | undefined;
  save: Save;
  close(): void;
}

function ModelChooser(props: Props) {
  const [first] = connections.value;
  const [adding, setAdding] = useState(!first);
  if (adding || !first) {
    return <ConnectionForm verb="Test and use" onSaved={(choice) => props.save(choice).then(props.close)} />;
  }
  const exists = connections.value.some(({ id }) => id === props.current?.connection);
  const fallback = { connection: first.id, model: modelFor(first.id) ?? "", contextTokens: 0 };
  return (
    <ModelForm {...props} current={exists && props.current ? props.current : fallback} onAdd={() => setAdding(true)} />
  );
}

function ModelForm({ current, save, close, onAdd }: Props & { current: ModelChoice; onAdd(): void }) {
  const [connection, setConnection] = useState(current.connection);
  const [model, setModel] = useState(current.model);
  const [context, setContext] = useState(String(current.contextTokens || ""));
  const [listed, setListed] = useState<{ connection: string; models: Model[] }>();
  const listing = useAction();

  const list = async () => {
    setListed({ connection, ...(await engine.call("models.list", { connection })) });
  };
  const submit = async () => {
    if (!model.trim()) throw new Error("Pick a model from the list, or type its name.");
    await save({ connection, model: model.trim(), contextTokens: parseTokens(context) });
  };
  return (
    <DialogForm verb="Use this model" work={submit} close={close}>
      <SelectField
        label="Connection"
        value={connection}
        options={connections.value.map((it) => ({ id: it.id, name: connectionName(it) }))}
        onChange={(id) => {
          setConnection(id);
          setModel(modelFor(id) ?? "");
          setContext("");
          listing.clear();
        }}
      >
        <Button icon={Plus} onClick={onAdd}>
          Add
        </Button>
      </SelectField>
      <ModelField
        value={model}
        models={listed?.connection === connection ? listed.models : undefined}
        listing={Boolean(listing.busy)}
        onList={() => listing.run(list)}
        onChange={({ id, contextTokens }) => {
          setModel(id);
          if (contextTokens) setContext(String(contextTokens));
        }}
      />
      <ErrorNote text={listing.error} />
      <TextField
        label="Context size"
        value={context}
        placeholder="The default"
        hint="In tokens, such as 32768 or 32k. Older messages are summarised to fit."
        onInput={setContext}
      />
    </DialogForm>
  );
}
