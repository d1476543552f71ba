import { Download, X } from "lucide";
import { useEffect, useState } from "preact/hooks";
import type { Pull } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { presets, pulls, refreshOverview } from "../state/overview";
import { formatBytes } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { TextField } from "../ui/fields";
import { Fold } from "../ui/fold";
import { attempt } from "../ui/notices";

interface Props {
  connection: string;
  /** The server has no model yet. */
  needed: boolean;
  onPulled(model: string): void;
}

/** Has Ollama download a model. The engine runs the download, so it goes on without the panel. */
export function Pulls({ connection, needed, onPulled }: Props) {
  const shown = pulls.value.filter((pull) => pull.connection === connection);
  const offers = () => <Offers connection={connection} />;
  return (
    <>
      {shown.map((pull) => (
        <Progress key={pull.model} pull={pull} onPulled={onPulled} />
      ))}
      {needed ? (
        <div class="stack tight">
          <p>Ollama has no model yet. Each of these can use tools.</p>
          {offers()}
        </div>
      ) : (
        <Fold class="more-fields" head="Download a model">
          {offers}
        </Fold>
      )}
    </>
  );
}

function Offers({ connection }: { connection: string }) {
  const [name, setName] = useState("");
  const action = useAction();
  const start = (model: string) => action.run(() => engine.call("pulls.start", { connection, model }));
  return (
    <>
      <ul class="group">
        {presets.value
          .flatMap((preset) => preset.suggestions ?? [])
          .map(({ model, note }) => (
            <li key={model} class="setting compact">
              <div class="grow">
                <strong>{model}</strong>
                <p class="hint">{note}</p>
              </div>
              <IconButton icon={Download} label={`Download ${model}`} onClick={() => start(model)} />
            </li>
          ))}
      </ul>
      <TextField
        label="Another model"
        value={name}
        placeholder="name:tag"
        onInput={setName}
        onEnter={() => start(name)}
      >
        <Button onClick={() => start(name)}>Download</Button>
      </TextField>
      <ErrorNote text={action.error} />
    </>
  );
}

function Progress({ pull, onPulled }: { pull: Pull; onPulled(model: string): void }) {
  const { connection, model, status, completed, total, done, error } = pull;
  const [watched, setWatched] = useState(false);
  useEffect(() => {
    if (done && !error && watched) onPulled(model);
    setWatched(!done);
  }, [done]);
  if (done && !error) return null;
  const end = () => attempt(() => engine.call("pulls.cancel", { connection, model }).finally(refreshOverview));
  return (
    <div class="group">
      <div class="setting wrap">
        <div class="stack tight grow">
          <strong>{model}</strong>
          {!done && <progress aria-label={`Download of ${model}`} value={total ? completed / total : undefined} />}
        </div>
        <IconButton icon={X} label={done ? `Dismiss ${model}` : `Cancel the download of ${model}`} onClick={end} />
        {!done && (
          <p class="hint full">
            {completed < total ? `${formatBytes(completed)} of ${formatBytes(total)}` : status} · goes on if you close
            the panel
          </p>
        )}
        <ErrorNote text={error?.message} />
      </div>
    </div>
  );
}
