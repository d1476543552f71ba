import { useState } from "preact/hooks";
import type { Connection } from "../../../wasm/embed/api.gen";
import { whenUnlocked } from "../settings/unlock";
import { modelFor } from "../state/models";
import { keyed } from "../state/overview";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Form, TextField } from "../ui/fields";
import { FormatField, keyHint } from "./connection-form";
import { check, keepsOrigin, type Proposal, save } from "./proposal";

/** `model` is what the change is tested with. */
export function editConnection(saved: Connection, model = modelFor(saved.id)): void {
  openDialog("Edit connection", (close) => <EditForm saved={saved} model={model} close={close} />);
}

function EditForm({ saved, model, close }: { saved: Connection; model: string | undefined; close(): void }) {
  const [name, setName] = useState(saved.name ?? "");
  const [baseUrl, setBaseUrl] = useState(saved.baseUrl);
  const [kind, setKind] = useState(saved.kind);
  const [key, setKey] = useState("");
  const action = useAction();
  const proposal = {
    connection: { ...saved, name: name.trim(), baseUrl: baseUrl.trim(), kind },
    key: key.trim(),
    saved,
  };
  const store = () => whenUnlocked(() => save(proposal)).then(close);
  return (
    <Form
      onInput={action.clear}
      onSubmit={() => action.run(() => whenUnlocked(() => check(proposal, model)).then(store))}
    >
      <TextField label="Name" value={name} onInput={setName} />
      <TextField label="Server URL" value={baseUrl} onInput={setBaseUrl} />
      <FormatField value={kind} onChange={setKind} />
      <TextField secret label="API key" value={key} hint={hintFor(proposal)} onInput={setKey} />
      <ErrorNote text={action.error} />
      <div class="buttons end">
        {action.error && <Button onClick={() => action.run(store)}>Save anyway</Button>}
        <Button submit look="primary" busy={Boolean(action.busy)}>
          Test and save
        </Button>
      </div>
    </Form>
  );
}

function hintFor(proposal: Proposal): string {
  if (!keyed.value.has(proposal.connection.id)) return keyHint;
  return keepsOrigin(proposal)
    ? "A key is saved. Leave this empty to keep it."
    : "The saved key is for the old server. Enter it again if the new one needs it.";
}
