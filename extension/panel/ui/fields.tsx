import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export function Form(props: {
  onSubmit(): unknown;
  onInput?: () => void;
  class?: string;
  children: ComponentChildren;
}) {
  return (
    <form
      class={`stack ${props.class ?? ""}`}
      onInput={() => props.onInput?.()}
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
  /** Takes the place of submitting the form. */
  onEnter?: () => void;
  /** Sits beside the label. */
  aside?: ComponentChildren;
  secret?: boolean;
  placeholder?: string | undefined;
}

export function TextField(props: TextFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <div class="field-head">
        <label for={id}>{props.label}</label>
        {props.aside}
      </div>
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
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.isComposing || !props.onEnter) return;
            event.preventDefault();
            props.onEnter();
          }}
        />
        {props.children}
      </div>
      <Hint id={id} text={props.hint} />
    </div>
  );
}

export function TextArea(props: Labelled & { value: string; onInput(value: string): void }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <textarea
        id={id}
        dir="auto"
        value={props.value}
        aria-describedby={props.hint && `${id}-hint`}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <Hint id={id} text={props.hint} />
    </div>
  );
}

interface ChoiceProps<Id, More = unknown> extends FieldProps {
  value: Id;
  options: ({ id: Id; name: string } & More)[];
  onChange(value: NoInfer<Id>): void;
}

/** A few choices, all in view. */
export function Segments<Id extends string>(props: ChoiceProps<Id>) {
  const group = useId();
  return (
    <fieldset>
      <legend>{props.label}</legend>
      <div class="segments">
        {props.options.map(({ id, name }) => (
          <label key={id}>
            <input type="radio" name={group} checked={id === props.value} onChange={() => props.onChange(id)} />
            {name}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** A few choices that each need a word of explanation. Like a switch, it shows only what `value` says. */
export function RadioRows<Id extends string>(props: ChoiceProps<Id, { hint: string }>) {
  const group = useId();
  return (
    <div class="group" role="radiogroup" aria-label={props.label}>
      {props.options.map(({ id, name, hint }) => (
        <label key={id} class="setting radio-row">
          <input
            type="radio"
            name={group}
            checked={id === props.value}
            aria-label={name}
            aria-describedby={`${group}${id}`}
            onClick={(event) => {
              event.preventDefault();
              props.onChange(id);
            }}
          />
          <span class="grow">
            <strong>{name}</strong>
            <span id={`${group}${id}`} class="hint">
              {hint}
            </span>
          </span>
        </label>
      ))}
    </div>
  );
}

export function SelectField<Id extends string>(props: ChoiceProps<Id>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <div class="row">
        <select
          id={id}
          class="grow"
          value={props.value}
          onChange={(event) => props.onChange(event.currentTarget.value as Id)}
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
