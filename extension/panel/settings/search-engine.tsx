import { useState } from "preact/hooks";
import { defaultSearchEngine, searchEngines } from "../../search-engines";
import { engine } from "../state/engine";
import { settings } from "../state/overview";
import { hostOf } from "../text/format";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { SelectField, TextField } from "../ui/fields";

const custom = "custom";
const options = [...searchEngines.map(({ name, url }) => ({ id: url, name })), { id: custom, name: "Custom URL" }];
const unchosen = `${defaultSearchEngine.name}. Until you choose one, Auto asks before a thread’s first search.`;

export function SearchEngineRow() {
  const url = settings.value?.searchUrl;
  const change = () => openDialog("Search engine", (close) => <SearchEngineForm saved={url} close={close} />);
  return (
    <div class="setting">
      <div class="grow">
        <strong>Search engine</strong>
        <p class="hint">{url ? (nameOf(url) ?? hostOf(url)) : unchosen}</p>
      </div>
      <Button onClick={change}>
        Choose<span class="unseen"> a search engine</span>
      </Button>
    </div>
  );
}

function nameOf(url: string): string | undefined {
  return searchEngines.find((known) => known.url === url)?.name;
}

function SearchEngineForm({ saved = defaultSearchEngine.url, close }: { saved: string | undefined; close(): void }) {
  const [choice, setChoice] = useState(nameOf(saved) ? saved : custom);
  const [typed, setTyped] = useState(nameOf(saved) ? "" : saved);
  const save = async () => {
    const searchUrl = choice === custom ? typed.trim() : choice;
    if (!searchUrl) throw new Error("Give the URL of the search engine’s results page.");
    await engine.call("settings.set", { searchUrl });
  };
  return (
    <DialogForm verb="Save" work={save} close={close}>
      <p class="hint">Bobbin searches in a background tab, with your cookies. The engine sees each query.</p>
      <SelectField label="Search with" value={choice} options={options} onChange={setChoice} />
      {choice === custom && (
        <TextField
          label="URL"
          placeholder="https://example.org/search?q=%s"
          hint="Put %s where the query goes."
          value={typed}
          onInput={setTyped}
        />
      )}
    </DialogForm>
  );
}
