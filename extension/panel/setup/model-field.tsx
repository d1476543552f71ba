import { Check } from "lucide";
import type { Model } from "../../../wasm/embed/api.gen";
import { formatTokens } from "../text/format";
import { Button } from "../ui/button";
import { TextField } from "../ui/fields";
import { Icon } from "../ui/icon";

const maxShown = 50;

interface Props {
  value: string;
  /** Undefined until the user has asked the server. */
  models: Model[] | undefined;
  listing: boolean;
  onList(): void;
  onChange(model: Model): void;
}

/** A model's name, typed or picked from the server's list. Typing narrows the list. */
export function ModelField({ value, models, listing, onList, onChange }: Props) {
  const typed = value.trim().toLowerCase();
  const all = models ?? [];
  const matching = all.filter(({ id }) => id.toLowerCase().includes(typed));
  const picked = all.some(({ id }) => id === value);
  const offered = (picked && all.length <= maxShown) || matching.length === 0 ? all : matching;
  return (
    <div class="stack tight">
      <TextField
        label="Model"
        value={value}
        placeholder={all.length > 0 ? "Pick one, or type to filter" : "Type its name"}
        hint={models?.length === 0 ? "The server lists no models. Add one there first." : undefined}
        onInput={(id) => onChange(all.find((model) => model.id === id) ?? { id })}
      >
        <Button busy={listing} onClick={onList}>
          List models
        </Button>
      </TextField>
      {offered.length > 0 && (
        <ul class="options" aria-label="Models">
          {offered.slice(0, maxShown).map((model) => (
            <li key={model.id}>
              <button type="button" aria-pressed={model.id === value} onClick={() => onChange(model)}>
                <span class="grow">{model.id}</span>
                {model.contextTokens && <span class="hint">{formatTokens(model.contextTokens)}</span>}
                {model.id === value && <Icon of={Check} />}
              </button>
            </li>
          ))}
        </ul>
      )}
      {offered.length > maxShown && <p class="hint">Type to find the other {offered.length - maxShown}.</p>}
    </div>
  );
}
