import { Check, Search } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Connection, ModelList as Listed, Model, ModelsParams } from "../../../wasm/embed/api.gen";
import { unlock } from "../settings/unlock";
import { editConnection } from "../setup/edit-connection";
import { engine } from "../state/engine";
import { keyed, pulls, vault } from "../state/overview";
import { summaryOf } from "../text/models";
import { ErrorNote } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Icon, Spinner } from "../ui/icon";

const pageLength = 50;

interface Props {
  connection: Connection;
  freeFirst: boolean;
  value: string;
  /** Rises when the user has changed what is known of a model. */
  overrides: number;
  onPick(model: string): void;
  onEmpty(empty: boolean): void;
}

/** The server's models. One that it does not list can be typed. */
export function ModelList({ connection, freeFirst, value, overrides, onPick, onEmpty }: Props) {
  const [typed, setTyped] = useState("");
  const [pages, setPages] = useState(1);
  const [tries, setTries] = useState(0);
  const query = typed.trim();
  const pulled = pulls.value.filter((pull) => pull.done && !pull.error).length;
  const params = { connection: connection.id, freeFirst };

  // The server is asked once. Searching and paging use its answer, which the engine keeps.
  const asked = useAnswer(
    () => engine.call("models.list", { ...params, limit: 1 }),
    [connection.baseUrl, connection.kind, vault.value, pulled, tries],
  );
  const listed = useAnswer(
    async () => (asked.value?.total ? readPages({ ...params, query }, pages) : asked.value),
    [asked.value, query, pages, overrides],
  );
  useEffect(() => {
    const [only] = asked.value?.total === 1 ? asked.value.models : [];
    if (only && !value) onPick(only.id);
    onEmpty(asked.value?.total === 0 && connection.kind === "ollama");
  }, [asked.value]);

  const { models = [], total = 0 } = listed.value ?? {};
  const unlisted = query !== "" && !/\s/.test(query) && !asked.busy && !models.some(({ id }) => id === query);
  const box = useRef<HTMLDivElement>(null);
  if (asked.value?.total === 0 && connection.kind === "ollama") return null;
  return (
    <div class="stack tight">
      <div class="picker" ref={box}>
        <div class="search">
          {asked.busy ? <Spinner /> : <Icon of={Search} />}
          <input
            type="search"
            aria-label="Search models"
            placeholder={asked.value?.total || asked.busy ? "Search models" : "Type the model’s name"}
            spellcheck={false}
            value={typed}
            onInput={(event) => {
              setTyped(event.currentTarget.value);
              setPages(1);
            }}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || !query) return;
              event.preventDefault();
              box.current?.querySelector<HTMLElement>("li button")?.focus();
            }}
          />
        </div>
        <ul
          class="options"
          aria-label="Models"
          aria-busy={Boolean(asked.busy || listed.busy || (asked.value?.total && !listed.value))}
        >
          {models.map((model) => (
            <Option key={model.id} id={model.id} model={model} picked={model.id === value} onPick={onPick} />
          ))}
          {total > models.length && (
            <li>
              <Button look="quiet" onClick={() => setPages(pages + 1)}>
                Show more ({total - models.length})
              </Button>
            </li>
          )}
          {unlisted && <Option id={query} picked={query === value} onPick={onPick} />}
          {query && !unlisted && !asked.busy && total === 0 && <li class="empty">No model matches.</li>}
        </ul>
      </div>
      <ErrorNote text={asked.error ?? listed.error} />
      {asked.error && <Remedies connection={connection} retry={() => setTries(tries + 1)} />}
    </div>
  );
}

function Option(props: { id: string; model?: Model; picked: boolean; onPick(model: string): void }) {
  const { id, model, picked } = props;
  return (
    <li>
      <button type="button" aria-pressed={picked} onClick={() => props.onPick(id)}>
        <span class="grow">
          <strong>{id}</strong>
          <span class="hint">{model ? summaryOf(model) : "Use this name as typed"}</span>
        </span>
        {picked && <Icon of={Check} />}
      </button>
    </li>
  );
}

function Remedies({ connection, retry }: { connection: Connection; retry(): void }) {
  const locked = vault.value?.state === "locked" && keyed.value.has(connection.id);
  return (
    <div class="buttons">
      <Button class="link" onClick={locked ? unlock : retry}>
        {locked ? "Unlock" : "Ask again"}
      </Button>
      <Button class="link" onClick={() => editConnection(connection)}>
        Connection settings
      </Button>
    </div>
  );
}

async function readPages(params: ModelsParams, pages: number): Promise<Listed> {
  const read = (page: number) =>
    engine.call("models.list", { ...params, cached: true, offset: page * pageLength, limit: pageLength });
  const lists = await Promise.all(Array.from({ length: pages }, (_, page) => read(page)));
  return { models: lists.flatMap((list) => list.models), total: lists[0]?.total ?? 0 };
}
