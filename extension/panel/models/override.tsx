import { useState } from "preact/hooks";
import type { ModelDetail, ModelRef, Price } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { parseTokens } from "../text/format";
import { parseDollars } from "../text/money";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { attempt } from "../ui/notices";

const rateNames = {
  input: "Input",
  output: "Output",
  cacheRead: "Cache read",
  cacheWrite: "Cache write",
} as const;

type Rate = keyof typeof rateNames;
const rates = Object.keys(rateNames) as Rate[];

/** Lets the user say what a model's context size and price are. */
export function overrideModel({ connection, model }: ModelRef, onSaved = () => {}): Promise<void> {
  return attempt(async () => {
    const of = { connection, model };
    const detail = await engine.call("models.get", { ...of, cached: true });
    openDialog("Context size and price", (close) => <Override {...{ of, detail, onSaved, close }} />);
  });
}

function Override(props: { of: ModelRef; detail: ModelDetail; onSaved(): void; close(): void }) {
  const { override, price, contextTokens, mostTokens } = props.detail;
  const [context, setContext] = useState(String(override.contextTokens ?? ""));
  const [typed, setTyped] = useState(
    Object.fromEntries(rates.map((rate) => [rate, `${override.price?.[rate] ?? ""}`])),
  );
  const save = async () => {
    const given = priceOf(typed);
    await engine.call("models.set", {
      ...props.of,
      contextTokens: parseTokens(context),
      ...(given && { price: given }),
    });
    props.onSaved();
  };
  const most = mostTokens ? ` This model takes up to ${mostTokens.toLocaleString("en")}; more needs more memory.` : "";
  return (
    <DialogForm verb="Save" work={save} close={props.close}>
      <p class="hint">For {props.of.model}, in every thread. An empty field uses what Bobbin knows.</p>
      <TextField
        label="Context size"
        value={context}
        placeholder={override.contextTokens ? undefined : String(contextTokens)}
        hint={`In tokens, such as 32768 or 32k.${most}`}
        onInput={setContext}
      />
      <fieldset>
        <legend>US dollars for a million tokens</legend>
        <div class="pairs">
          {rates.map((rate) => (
            <TextField
              key={rate}
              label={rateNames[rate]}
              value={typed[rate] ?? ""}
              placeholder={override.price ? undefined : price?.[rate]?.toString()}
              onInput={(value) => setTyped({ ...typed, [rate]: value })}
            />
          ))}
        </div>
      </fieldset>
    </DialogForm>
  );
}

function priceOf(typed: Record<string, string>): Price | undefined {
  const given = rates.filter((rate) => typed[rate]?.trim());
  if (given.length === 0) return undefined;
  const { input, output, ...cached } = Object.fromEntries(given.map((rate) => [rate, parseDollars(typed[rate] ?? "")]));
  if (input === undefined || output === undefined) throw new Error("Give both the input and the output price.");
  return { input, output, ...cached };
}
