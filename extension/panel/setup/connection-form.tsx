import { Cloud, type IconNode, Laptop } from "lucide";
import { useState } from "preact/hooks";
import type { Connection, Model } from "../../../wasm/embed/api.gen";
import { type ModelChoice, modelFor } from "../state/models";
import { keyed } from "../state/overview";
import { hostOf } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Form, SelectField, TextField } from "../ui/fields";
import { Icon } from "../ui/icon";
import { ModelField } from "./model-field";
import { chatPresets, custom, ollama, openAI, type Preset } from "./presets";
import { keepsAddress, listModels, type Proposal, testAndSave } from "./proposal";

interface Props {
  /** The connection to edit. */
  saved?: Connection;
  verb: string;
  onSaved?: (choice: ModelChoice) => unknown;
}

export function ConnectionForm({ saved, verb, onSaved }: Props) {
  const [preset, setPreset] = useState(saved ? { ...custom, kind: saved.kind } : ollama);
  const [name, setName] = useState(saved?.name ?? "");
  const [baseUrl, setBaseUrl] = useState(saved?.baseUrl ?? preset.baseUrl);
  const [key, setKey] = useState("");
  const [model, setModel] = useState<Model>({ id: (saved && modelFor(saved.id)) ?? "" });
  const [models, setModels] = useState<Model[]>();
  const action = useAction();

  const address = baseUrl.trim();
  const isPreset = preset.kind === "ollama" ? !saved : address === preset.baseUrl;
  const proposal: Proposal = {
    connection: {
      id: preset.id,
      kind: preset.kind,
      baseUrl: address,
      name: name.trim() || (isPreset ? preset.name : hostOf(address)),
    },
    key: key.trim(),
    saved,
  };

  // A key that was typed for one service must not go to the next.
  const choose = (next: Preset) => {
    if (action.busy) return;
    setPreset(next);
    setBaseUrl(next.baseUrl);
    setKey("");
    setModel({ id: "" });
    setModels(undefined);
    action.clear();
  };
  const list = () =>
    action.run(async () => {
      const found = await listModels(proposal);
      setModels(found);
      const [only] = found;
      if (only && found.length === 1) setModel((now) => (now.id ? now : only));
    }, "list");
  const save = () =>
    action.run(async () => {
      const id = model.id.trim();
      if (!id) throw new Error("Pick a model from the list, or type its name.");
      const choice = await testAndSave(proposal, { ...model, id });
      await onSaved?.(choice);
    }, "save");

  return (
    <Form onSubmit={model.id.trim() || models ? save : list}>
      {saved ? (
        <TextField label="Name" value={name} onInput={setName} />
      ) : (
        <PresetFields preset={preset} onChoose={choose} />
      )}
      <TextField
        label="Server URL"
        value={baseUrl}
        placeholder={preset.kind === "chat" ? "https://example.com/v1" : ollama.baseUrl}
        onInput={(value) => {
          setBaseUrl(value);
          setModels(undefined);
        }}
      />
      <KeyField value={key} preset={preset} proposal={proposal} onInput={setKey} />
      <ModelField value={model.id} models={models} listing={action.busy === "list"} onList={list} onChange={setModel} />
      <ErrorNote text={action.error} />
      <div class="stack tight">
        <Button submit look="primary" class="large" busy={action.busy === "save"}>
          {verb}
        </Button>
        <p class="hint centered" role="status">
          {action.busy === "save"
            ? "Waiting for the model. A local one may need a minute to load."
            : "The test sends the model one very short message."}
        </p>
      </div>
    </Form>
  );
}

function PresetFields({ preset, onChoose }: { preset: Preset; onChoose(preset: Preset): void }) {
  const kind = (first: Preset, icon: IconNode, title: string, hint: string) => (
    <label class="choice">
      <input type="radio" name="kind" checked={preset.kind === first.kind} onChange={() => onChoose(first)} />
      <Icon of={icon} />
      <strong>{title}</strong>
      <span class="hint">{hint}</span>
    </label>
  );
  return (
    <>
      <fieldset class="choices" aria-label="Kind of server">
        {kind(ollama, Laptop, "Ollama", "On this computer")}
        {kind(openAI, Cloud, "OpenAI-compatible", "A service or a server")}
      </fieldset>
      {preset.kind === "chat" && (
        <SelectField
          label="Service"
          value={preset.id}
          options={chatPresets}
          onChange={(id) => onChoose(chatPresets.find((other) => other.id === id) ?? custom)}
        />
      )}
    </>
  );
}

function KeyField(props: { value: string; preset: Preset; proposal: Proposal; onInput(value: string): void }) {
  const { saved } = props.proposal;
  const hasKey = saved !== undefined && keyed.value.has(saved.id);
  let hint = "Kept encrypted, and sent only to this server.";
  if (hasKey) {
    hint = keepsAddress(props.proposal)
      ? "A key is saved. Leave this empty to keep it."
      : "The saved key is for the old URL. Enter it again if the new one needs it.";
  }
  return (
    <TextField
      secret
      label="API key"
      value={props.value}
      placeholder={props.preset.hosted || hasKey ? undefined : "If the server needs one"}
      hint={hint}
      onInput={props.onInput}
    />
  );
}
