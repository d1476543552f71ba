import { Plus } from "lucide";
import { useState } from "preact/hooks";
import type { Connection, Effort, ModelRef } from "../../../wasm/embed/api.gen";
import { whenUnlocked } from "../settings/unlock";
import { engine } from "../state/engine";
import { type ModelChoice, modelFor, presetOf } from "../state/models";
import { connectionName, connections } from "../state/overview";
import { isFree } from "../text/models";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Form, Segments, SelectField } from "../ui/fields";
import { Facts, FreeNote } from "./facts";
import { ModelList } from "./model-list";
import { Pulls } from "./pulls";

const efforts: { id: Effort | ""; name: string }[] = [
  { id: "", name: "Default" },
  { id: "low", name: "Low" },
  { id: "medium", name: "Medium" },
  { id: "high", name: "High" },
];

interface Props {
  connection: Connection;
  current: ModelChoice | undefined;
  /** The model has to answer a test before it is chosen. */
  untried: boolean;
  /** Undefined asks for a new connection. */
  onConnection(id: string | undefined): void;
  save(choice: ModelChoice): Promise<unknown>;
}

export function ModelForm({ onConnection, ...props }: Props) {
  return (
    <div class="stack">
      <SelectField
        label="Connection"
        value={props.connection.id}
        options={connections.value.map((it) => ({ id: it.id, name: connectionName(it) }))}
        onChange={onConnection}
      >
        <Button icon={Plus} onClick={() => onConnection(undefined)}>
          Add
        </Button>
      </SelectField>
      <Choice key={props.connection.id} {...props} />
    </div>
  );
}

function Choice({ connection, current, untried, save }: Omit<Props, "onConnection">) {
  const { id } = connection;
  const usual = current?.connection === id ? current.model : modelFor(id);
  const [model, setModel] = useState(untried ? "" : (usual ?? ""));
  const [effort, setEffort] = useState<Effort | "">(current?.effort ?? "");
  const [empty, setEmpty] = useState(false);
  const [overrides, setOverrides] = useState(0);
  const ref = { connection: id, model };
  const described = useAnswer(async () => (model ? describe(ref) : undefined), [model, overrides]).value;
  const detail = described?.id === model ? described : undefined;
  const action = useAction();
  const pick = (name: string) => {
    setModel(name);
    action.clear();
  };
  const submit = async () => {
    if (!model) throw new Error("Pick a model from the list, or type its name.");
    if (untried) await whenUnlocked(() => engine.call("connections.test", ref));
    await save({ ...ref, ...(effort && { effort }) });
  };
  const offersFree = presetOf(id)?.signIn ?? false;
  return (
    <Form onSubmit={() => action.run(submit)}>
      <ModelList
        connection={connection}
        freeFirst={offersFree && untried}
        value={model}
        overrides={overrides}
        onPick={pick}
        onEmpty={setEmpty}
      />
      {connection.kind === "ollama" && <Pulls connection={id} needed={empty} onPulled={pick} />}
      {model && <Facts of={ref} detail={detail} onOverridden={() => setOverrides(overrides + 1)} />}
      {offersFree && isFree(detail?.price) && <FreeNote />}
      {model && !detail?.lacks?.includes("reasoning") && (
        <Segments label="Reasoning effort" value={effort} options={efforts} onChange={setEffort} />
      )}
      <ErrorNote text={action.error} />
      {!(empty && !model) && <Submit untried={untried} busy={Boolean(action.busy)} />}
    </Form>
  );
}

function Submit({ untried, busy }: { untried: boolean; busy: boolean }) {
  return (
    <div class="stack tight form-foot">
      <Button submit look="primary" class="large" busy={busy}>
        {untried ? "Test and use" : "Use this model"}
      </Button>
      {untried && (
        <p class="hint centered" role="status">
          {busy ? "Waiting. A local model may need a minute to load." : "The test sends the model one short message."}
        </p>
      )}
    </div>
  );
}

// A server that is down must not keep the user from what the engine already knows.
function describe(ref: ModelRef) {
  return engine.call("models.get", ref).catch(() => engine.call("models.get", { ...ref, cached: true }));
}
