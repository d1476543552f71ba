// A question of the model's or a pack's. Its answer grants nothing.

import { MessageCircleQuestion } from "lucide";
import { useId, useState } from "preact/hooks";
import type { Field, FieldValue, Question } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Form, Switch, TextArea, TextField } from "../ui/fields";
import { focusComposer } from "./draft-box";
import { useFresh, Ways } from "./ways";

type Answer = (allow: boolean, values?: FieldValue[]) => Promise<unknown>;

/** What has been filled in for each thread's question, kept while the user looks at another screen. */
const unsent = new Map<string, { question: string; values: string[][] }>();

export function Enquiry({ thread, question }: { thread: string; question: Question }) {
  const fresh = useFresh();
  const answer: Answer = (allow, values) =>
    engine.call("turn.answer", { thread, question: question.id, allow, ...(values && { values }) });
  const ways = [
    { label: "Yes", primary: true, run: () => answer(true) },
    { label: "No", run: () => answer(false) },
  ];
  return (
    <Card
      title={question.pack ? `The pack ${question.pack} asks` : "Bobbin asks"}
      icon={MessageCircleQuestion}
      tone="accent"
    >
      <p class="asked" dir="auto">
        {question.text}
      </p>
      {question.fields ? <Fields {...{ thread, question, answer }} /> : <Ways ways={ways} disabled={fresh} />}
    </Card>
  );
}

function Fields({ thread, question, answer }: { thread: string; question: Question; answer: Answer }) {
  const { id, fields = [] } = question;
  const kept = unsent.get(thread);
  const [values, setValues] = useState(kept?.question === id ? kept.values : fields.map((it) => [it.default ?? ""]));
  const action = useAction();
  const change = (at: number) => (value: string[]) => {
    const next = values.with(at, value);
    unsent.set(thread, { question: id, values: next });
    setValues(next);
  };
  const given = fields.flatMap(({ name }, at) => (values[at] ?? []).map((value) => ({ name, value })));
  const send = (allow: boolean) =>
    action.run(async () => {
      await answer(allow, allow ? given : undefined);
      unsent.delete(thread);
      focusComposer();
    });
  const busy = Boolean(action.busy);
  return (
    <Form class="enquiry" onInput={action.clear} onSubmit={() => send(true)}>
      {fields.map((field, at) => (
        <Input key={field.name} field={field} value={values[at] ?? []} onChange={change(at)} />
      ))}
      <ErrorNote text={action.error} />
      <div class="buttons">
        <Button submit look="primary" disabled={busy}>
          Answer
        </Button>
        <Button disabled={busy} onClick={() => send(false)}>
          Decline
        </Button>
      </div>
      {question.kind !== "choose" && <p class="hint">The model may see your answer, so give no password here.</p>}
    </Form>
  );
}

interface InputProps {
  field: Field;
  value: string[];
  onChange(value: string[]): void;
}

function Input({ field, value, onChange }: InputProps) {
  const label = `${field.label ?? "Your answer"}${field.optional && field.type !== "boolean" ? " (optional)" : ""}`;
  const typed = { label, value: value[0] ?? "", onInput: (text: string) => onChange([text]) };
  if (field.options) return <Options {...{ field, label, value, onChange }} />;
  if (field.type === "lines") return <TextArea {...typed} />;
  if (field.type !== "boolean") return <TextField {...typed} />;
  return <Switch label={label} on={value[0] === "true"} onChange={(on) => onChange([String(on)])} />;
}

function Options({ field, label, value, onChange }: InputProps & { label: string }) {
  const group = useId();
  const several = field.type === "choices";
  const others = (option: string) => value.filter((it) => it !== option);
  // The empty value stays, since a field with none would get its default.
  const choose = (option: string) =>
    onChange(several ? (value.includes(option) ? ["", ...others(option)] : [...value, option]) : [option]);
  const options = [...(field.options ?? []), ...(field.optional && !several ? [""] : [])];
  return (
    <fieldset>
      <legend class={field.label ? "" : "unseen"}>{label}</legend>
      {options.map((option) => (
        <label key={option} class="row radio-row">
          <input
            {...(several ? { type: "checkbox" } : { type: "radio" })}
            name={group}
            checked={value.includes(option)}
            onChange={() => choose(option)}
          />
          <span class="grow" dir="auto">
            {option || "None"}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
