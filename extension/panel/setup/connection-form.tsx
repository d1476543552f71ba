import { LogIn } from "lucide";
import { useState } from "preact/hooks";
import type { ConnectionKind, Preset } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { whenUnlocked } from "../settings/unlock";
import { hostOf } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Form, SelectField, TextField } from "../ui/fields";
import { Fold } from "../ui/fold";
import { WebLink } from "../ui/link";
import { check, type Proposal, save } from "./proposal";
import { signIn } from "./sign-in";
import { withTrial } from "./trial";

const formats: { id: ConnectionKind; name: string }[] = [
  { id: "chat", name: "OpenAI-compatible chat" },
  { id: "responses", name: "OpenAI Responses" },
  { id: "anthropic", name: "Anthropic Messages" },
  { id: "gemini", name: "Gemini" },
  { id: "ollama", name: "Ollama" },
];

export const keyHint = `Kept ${inExtension ? "encrypted" : "in a private file on the host"}, and sent only to this server.`;

interface Props {
  /** Without one, the user gives the URL and the format. */
  preset: Preset | undefined;
  onSaved(connection: string): void;
}

export function ConnectionForm({ preset, onSaved }: Props) {
  const [kind, setKind] = useState(preset?.kind ?? "chat");
  const [baseUrl, setBaseUrl] = useState(preset?.baseUrl ?? "");
  const [key, setKey] = useState("");
  const action = useAction();
  const hosted = preset && !preset.local;
  const address = baseUrl.trim();
  const connection = { id: preset?.id ?? "custom", kind, baseUrl: address, name: preset?.name ?? hostOf(address) };

  const finish = async (proposal: Proposal) => onSaved(await whenUnlocked(() => save(proposal)));
  const connect = async () => {
    if (hosted && !key.trim()) throw new Error(`Paste your ${preset.name} API key first.`);
    const proposal = { connection, key: key.trim() };
    await whenUnlocked(() => check(proposal));
    await finish(proposal);
  };
  const enter = async () => {
    const { baseUrl } = await withTrial(connection, "", async (tidied) => tidied);
    const granted = await signIn(baseUrl);
    // If it cannot be saved now, it is not lost.
    setKey(granted);
    await finish({ connection, key: granted });
  };

  const signsIn = inExtension && preset?.signIn;
  const url = (
    <TextField label="Server URL" value={baseUrl} placeholder="https://example.com/v1" onInput={setBaseUrl} />
  );
  const keyField = (
    <TextField
      secret
      label="API key"
      value={key}
      placeholder={hosted ? undefined : "If the server needs one"}
      hint={keyHint}
      aside={hosted && <WebLink href={preset.helpUrl}>Get a key</WebLink>}
      onInput={setKey}
    />
  );
  return (
    <Form onInput={action.clear} onSubmit={() => action.run(connect, "connect")}>
      {signsIn && (
        <>
          <Button
            look="primary"
            class="large"
            icon={LogIn}
            busy={action.busy === "enter"}
            onClick={() => action.run(enter, "enter")}
          >
            Sign in with {preset.name}
          </Button>
          <p class="hint rule">or paste a key</p>
        </>
      )}
      {!hosted && url}
      {!preset && <FormatField value={kind} onChange={setKind} />}
      {preset?.local ? (
        <Fold class="more-fields" head="Add a key">
          {() => keyField}
        </Fold>
      ) : (
        keyField
      )}
      {hosted && (
        <Fold class="more-fields" head="Use another address">
          {() => url}
        </Fold>
      )}
      <ErrorNote text={action.error} />
      <Button submit {...(!signsIn && { look: "primary" })} class="large" busy={action.busy === "connect"}>
        Connect
      </Button>
      {action.errorKind === "invalid" && address && (
        <p class="hint centered">
          Some servers have no list of models.{" "}
          <Button class="link" onClick={() => action.run(() => finish({ connection, key: key.trim() }))}>
            Save it anyway
          </Button>
        </p>
      )}
    </Form>
  );
}

export function FormatField(props: { value: ConnectionKind; onChange(kind: ConnectionKind): void }) {
  return <SelectField label="Format" options={formats} {...props} />;
}
