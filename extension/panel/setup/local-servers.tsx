import { Radar } from "lucide";
import { useState } from "preact/hooks";
import type { LocalServer } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { engine } from "../state/engine";
import { connections, presets } from "../state/overview";
import { count, hostOf } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Form, TextField } from "../ui/fields";
import { Fold } from "../ui/fold";
import { LinkRow } from "../ui/link";
import { save } from "./proposal";

export function LocalServers({ onSaved }: { onSaved(connection: string): void }) {
  const usual = presets.value.flatMap((preset) => (preset.local ? hostOf(preset.baseUrl) : []));
  const [where, setWhere] = useState(usual.join(", "));
  const [found, setFound] = useState<LocalServer[]>();
  const action = useAction();
  const look = async () => {
    setFound(undefined);
    const addresses = where.split(/[\s,;]+/).filter(Boolean);
    if (addresses.length === 0) throw new Error(`Give an address to look at, such as ${usual[0]}.`);
    setFound((await engine.call("servers.find", { addresses })).servers);
  };
  return (
    <Form class="tight" onSubmit={() => action.run(look)}>
      <Button submit icon={Radar} busy={Boolean(action.busy)}>
        Look for local servers
      </Button>
      <ErrorNote text={action.error} />
      <div role="status">
        {found?.length === 0 && <p class="hint">No server answered. Start yours, or change where Bobbin looks.</p>}
        <div class="group">
          {found?.map((server) => (
            <LinkRow
              key={server.baseUrl}
              title={server.name}
              hint={`${hostOf(server.baseUrl)} · ${count(server.models, "model")}`}
              to={() => action.run(() => adopt(server).then(onSaved))}
            />
          ))}
        </div>
      </div>
      <Fold class="more-fields" head="Where to look">
        {() => (
          <TextField
            label="Addresses"
            hint={`On ${inExtension ? "this computer" : "the host"} or its network.`}
            value={where}
            onInput={setWhere}
          />
        )}
      </Fold>
    </Form>
  );
}

async function adopt({ name, kind, baseUrl }: LocalServer): Promise<string> {
  const known = connections.value.find((it) => it.baseUrl === baseUrl && it.kind === kind);
  const id = presets.value.find((preset) => preset.name === name)?.id ?? "local";
  return known?.id ?? save({ connection: { id, name, kind, baseUrl }, key: "" });
}
