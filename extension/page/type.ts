import { focusedElement } from "./dom";
import { arm, formComplaint, watchForm } from "./guard";
import { enabled, type Target, targetOf } from "./hit";
import { Refusal } from "./protocol";
import { mention } from "./refs";
import { isEditor } from "./roles";
import { isSecret } from "./secrets";
import { isReadOnly } from "./states";
import { clip, quote } from "./text";

const TEXT_INPUTS = /^(text|search|email|url|tel|password|number)$/;

/** The field that was last typed in. Its label may change with its value, so its ref is not used again. */
let field: HTMLElement | undefined;
let wasMarkedInvalid = false;
let beforeEnter = "";

function isNative(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

function valueIn(element: HTMLElement): string {
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are only in its layout
  return isNative(element) ? element.value : element.innerText;
}

export function inspectField({ id, text }: { id: number; text: string }): Target {
  const item = enabled(id);
  const { element } = item;
  const refuse = (why: string) => new Refusal(`${mention(item)} ${why}`);
  if (element instanceof HTMLInputElement && /^(date|time|month|week)/.test(element.type)) {
    throw refuse("is a date or time field, which cannot be set yet. Ask the user to set it.");
  }
  if (
    element instanceof HTMLInputElement ? !TEXT_INPUTS.test(element.type) : !isNative(element) && !isEditor(element)
  ) {
    throw refuse("does not take text. Use the ref of a textbox.");
  }
  if (isReadOnly(element)) throw refuse("is read-only.");
  if (element instanceof HTMLInputElement && /[\r\n]/.test(text)) {
    throw refuse("holds one line. Leave out the line break; submit presses Enter.");
  }
  return targetOf(item);
}

/** Focuses the field and selects all of it. It tells whether the field is empty. */
export function armTyping({ id }: { id: number }): boolean {
  const item = enabled(id);
  const element = item.element as HTMLElement;
  element.focus({ preventScroll: true });
  if (focusedElement() !== element)
    throw new Refusal(`${mention(item)} did not take the focus. Try a click on it first.`);
  if (isNative(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  field = element;
  wasMarkedInvalid = element.ariaInvalid === "true";
  arm({ types: ["keydown", "beforeinput"], isOnTarget: () => focusedElement() === element });
  return valueIn(element) === "";
}

export interface ReadBack {
  verdict: "kept" | "reformatted" | "rejected" | "gone";
  /** The value in words, which never give a password away. */
  holds: string;
  /** Why the page finds the value invalid, as a clause. */
  objection?: string;
}

export function readBack({ text }: { text: string }): ReadBack {
  if (!field?.isConnected) return { verdict: "gone", holds: "" };
  const value = valueIn(field);
  const objection = text && objectionTo(field);
  if (isSecret(field)) return { verdict: value === text ? "kept" : "rejected", holds: "something else", objection };
  // An editor draws the same words with other white space.
  const plain = (words: string) =>
    field && isNative(field) ? words.replace(/\r\n?/g, "\n") : words.replace(/\s+/g, " ").trim();
  // Grouping, as in a card or phone number. A point, a comma or a sign would change a number's meaning.
  const ungrouped = (words: string) => words.replace(/[\s()]|(?<=[\d)] ?)[-/](?= ?\d)/g, "");
  const reformatted = ungrouped(value) === ungrouped(text) ? "reformatted" : "rejected";
  return { verdict: plain(value) === plain(text) ? "kept" : reformatted, holds: quote(clip(value, 200)), objection };
}

function objectionTo(element: HTMLElement): string {
  // Constraints bind only in a form that checks them. Elsewhere they often just choose a phone's keyboard.
  if (isNative(element) && element.form?.noValidate === false && element.validationMessage) {
    return `the page rejects that value: ${quote(clip(element.validationMessage, 150))}`;
  }
  // An older mark may stay until the field is left or the form is sent.
  return element.ariaInvalid === "true" && !wasMarkedInvalid ? "the page marks that value as invalid" : "";
}

export function armEnter(): void {
  const element = field;
  if (!element || focusedElement() !== element) throw new Refusal("the focus has moved on, so Enter was not pressed");
  beforeEnter = valueIn(element);
  arm({ types: ["keydown", "keypress", "keyup"], isOnTarget: () => focusedElement() === element });
  if (isNative(element)) watchForm(element.form);
}

/** Why Enter did not submit, or "". */
export function enterFault(): string {
  const value = field?.isConnected ? valueIn(field) : "";
  const grewLine = value.length > beforeEnter.length && value.trim() === beforeEnter.trim();
  return grewLine ? "that only added a line. Click the button that sends it" : formComplaint();
}
