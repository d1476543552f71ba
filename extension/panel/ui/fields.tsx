import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export function Form(props: { onSubmit(): unknown; children: ComponentChildren }) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: string | undefined;
}

interface FieldProps extends Labelled {
  /** Sits beside the input. */
  children?: ComponentChildren;
}

interface TextFieldProps extends FieldProps {
  value: string;
  onInput(value: string): void;
  secret?: boolean;
  placeholder?: string | undefined;
}

export function TextField(props: TextFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <div class="row">
        <input
          id={id}
          class="grow"
          {...(props.secret ? { type: "password" } : { type: "text" })}
          value={props.value}
          placeholder={props.placeholder}
          autocomplete="off"
          spellcheck={false}
          aria-describedby={props.hint && `${id}-hint`}
          onInput={(event) => props.onInput(event.currentTarget.value)}
        />
        {props.children}
      </div>
      <Hint id={id} text={props.hint} />
    </div>
  );
}

interface SelectFieldProps extends FieldProps {
  value: string;
  options: { id: string; name: string }[];
  onChange(value: string): void;
}

export function SelectField(props: SelectFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <div class="row">
        <select
          id={id}
          class="grow"
          value={props.value}
          onChange={(event) => props.onChange(event.currentTarget.value)}
        >
          {props.options.map((option) => (
            <option key={option.id} value={option.id}>
              {option.name}
            </option>
          ))}
        </select>
        {props.children}
      </div>
    </div>
  );
}

/** Shows only what `on` says, so a change that was not saved never looks saved. */
export function Switch(props: Labelled & { on: boolean; onChange(on: boolean): unknown }) {
  const id = useId();
  return (
    <div class="setting">
      <div class="grow">
        <label for={id}>{props.label}</label>
        <Hint id={id} text={props.hint} />
      </div>
      <button
        id={id}
        type="button"
        class="switch"
        role="switch"
        aria-checked={props.on}
        aria-describedby={`${id}-hint`}
        onClick={() => props.onChange(!props.on)}
      />
    </div>
  );
}

function Hint({ id, text }: { id: string; text: string | undefined }) {
  if (!text) return null;
  return (
    <p id={`${id}-hint`} class="hint">
      {text}
    </p>
  );
}
