import { focusedElement } from "../dom";
import { arm, formComplaint, watchForm } from "../guard";
import { Refusal } from "../protocol";
import { mention } from "../refs";
import { isEditor } from "../roles";
import { isSecret, savedPasswords } from "../secrets";
import type { Item } from "../snapshot";
import { stakesOfEnter } from "../stakes";
import { isReadOnly } from "../states";
import { enabled, type Target, targetOf } from "../target";
import { clip, quote } from "../text";
import { announceChange } from "./announce";
import { armStepping } from "./stepped";

const TEXT_INPUTS = /^(text|search|email|url|tel|password|number)$/;
/** These take no text, so they are given their value whole. */
const SET_INPUTS: Record<string, string> = {
  date: "a date such as 2026-03-31",
  time: "a time such as 14:30",
  "datetime-local": "a date and time such as 2026-03-31T14:30",
  month: "a month such as 2026-03",
  week: "a week such as 2026-W14",
  color: "a colour such as #3366ff",
  range: "a number within its range and step",
};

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

export interface Typing {
  id: number;
  text: string;
  /** The name of a saved password, in place of text. */
  secret?: string | undefined;
  submit?: boolean | undefined;
}

export function inspectField({ id, text, secret, submit }: Typing): Target {
  const item = enabled(id);
  const { element } = item;
  const refuse = (why: string) => new Refusal(`${mention(item)} ${why}`);
  if (secret) passwordFor(item, secret);
  if (element instanceof HTMLInputElement && Object.hasOwn(SET_INPUTS, element.type)) {
    if (!accepts(element, text.trim())) throw refuse(`takes ${SET_INPUTS[element.type]}.`);
  } else if (
    element instanceof HTMLInputElement ? !TEXT_INPUTS.test(element.type) : !isNative(element) && !isEditor(element)
  ) {
    throw refuse(`does not take text. Use ${item.role === "combobox" ? 'the step "select"' : "the ref of a textbox"}.`);
  }
  if (isReadOnly(element)) throw refuse("is read-only.");
  if (element instanceof HTMLInputElement && /[\r\n]/.test(text)) {
    throw refuse("holds one line. Leave out the line break; submit presses Enter.");
  }
  return targetOf(item, submit ? stakesOfEnter(item) : {});
}

function accepts(input: HTMLInputElement, text: string): boolean {
  const trial = document.createElement("input");
  Object.assign(trial, { type: input.type, min: input.min, max: input.max, step: input.step }).value = text;
  if (input.type === "range") return text !== "" && Number(trial.value) === Number(text);
  return input.type === "color" ? trial.value === text.toLowerCase() : text === "" || trial.value !== "";
}

function passwordFor(item: Item, name: string): string {
  // The service worker gives a document only the passwords of its address's origin, which a sandbox takes away.
  const saved = self.origin === location.origin ? savedPasswords() : [];
  const password = saved.find((each) => each.name === name);
  if (!password) {
    const names = saved.map((each) => quote(each.name)).join(", ");
    const instead = names ? `Use ${names}.` : "Hand over to the user to sign in.";
    throw new Refusal(`No password named ${quote(name)} is saved for ${self.origin}. ${instead}`);
  }
  if (!item.element.matches("input[type=password]")) {
    throw new Refusal(`${mention(item)} is not a password field, so a saved password cannot go in it.`);
  }
  return password.value;
}

/** Focuses the field, and says how the text is to get in: in one of four ways, or by some keys. */
export function armTyping({ id, text, secret }: Typing): "done" | "insert" | "replace" | "select" | string[] {
  const item = enabled(id);
  const element = item.element as HTMLElement;
  element.focus({ preventScroll: true });
  if (isNative(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  if (focusedElement() !== element)
    throw new Refusal(`${mention(item)} did not take the focus. Try a click on it first.`);
  field = element;
  wasMarkedInvalid = element.ariaInvalid === "true";
  if (secret) {
    // No script can run between this check and the text, as one could before a key event.
    document.execCommand("insertText", false, passwordFor(item, secret));
    return "done";
  }
  if (element instanceof HTMLInputElement && Object.hasOwn(SET_INPUTS, element.type)) {
    if (text.trim() && element.type !== "color") {
      armAgain();
      return armStepping(element, text.trim());
    }
    element.value = text.trim();
    announceChange(element);
    return "done";
  }
  armAgain();
  if (valueIn(element).trim() === "" && (!isNative(element) || element.value === "")) return "insert";
  // An editor keeps a selection of its own, and may draw only a part of its text.
  return isNative(element) ? "replace" : "select";
}

/** Tells whether the field's editor took the text as a paste. */
export function pasteText({ text }: { text: string }): boolean {
  if (!field || isNative(field) || focusedElement() !== field) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !field.dispatchEvent(
    new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

/** Guards the text that follows a key, since the focus may have moved between them. */
export function armAgain(): void {
  const element = field;
  arm({ types: ["keydown", "beforeinput"], isOnTarget: () => focusedElement() === element });
}

export interface ReadBack {
  verdict: "kept" | "reformatted" | "rejected" | "gone";
  /** The value in words, which never give a password away. */
  holds: string;
  /** Why the page finds the value invalid, as a clause. */
  objection?: string;
}

export function readBack({ text: given, secret }: Omit<Typing, "id">): ReadBack {
  if (!field?.isConnected) return { verdict: "gone", holds: "" };
  const text = secret ? (savedPasswords().find(({ name }) => name === secret)?.value ?? "") : given;
  const value = valueIn(field);
  const objection = text && objectionTo(field, secret !== undefined);
  if (isSecret(field)) return { verdict: value === text ? "kept" : "rejected", holds: "something else", objection };
  if (value !== text && codeAround(field) === text) return { verdict: "kept", holds: "", objection };
  return { verdict: compare(field, value, text), holds: quote(clip(value, 200)), objection };
}

/** What a row of boxes, one for each character of a code, holds together. */
function codeAround(box: HTMLElement): string | undefined {
  for (let row = box.parentElement, depth = 0; row && depth < 3; row = row.parentElement, depth++) {
    const values = [...row.querySelectorAll<HTMLInputElement>("input:not([type=hidden])")].map(({ value }) => value);
    if (values.length > 1) return values.every((value) => value.length <= 1) ? values.join("") : undefined;
  }
  return undefined;
}

function compare(element: HTMLElement, value: string, text: string): ReadBack["verdict"] {
  if (element instanceof HTMLInputElement && Object.hasOwn(SET_INPUTS, element.type)) {
    const trial = element.cloneNode() as HTMLInputElement;
    trial.value = text.trim();
    return trial.value === value ? "kept" : "rejected";
  }
  // An editor draws the same words with other white space.
  const plain = (words: string) =>
    isNative(element) ? words.replace(/\r\n?/g, "\n") : words.replace(/\s+/g, " ").trim();
  if (plain(value) === plain(text)) return "kept";
  if (!isNative(element) && drawsEndOf(element, plain(value), plain(text))) return "kept";
  // Grouping, as in a card or phone number. A point, a comma or a sign would change a number's meaning.
  const ungrouped = (words: string) => words.replace(/[\s()]|(?<=[\d)] ?)[-/](?= ?\d)/g, "");
  return ungrouped(value) === ungrouped(text) ? "reformatted" : "rejected";
}

/** A code editor draws only the lines near its cursor, and leaves a gap for the rest. */
function drawsEndOf(editor: HTMLElement, drawn: string, text: string): boolean {
  const hasGap = [...editor.children].some((child) => !child.textContent && child.clientHeight > 100);
  return hasGap && drawn !== "" && text.endsWith(drawn);
}

function objectionTo(element: HTMLElement, secret: boolean): string {
  // Constraints bind only in a form that checks them. Elsewhere they often just choose a phone's keyboard.
  if (isNative(element) && element.form?.noValidate === false && element.validationMessage) {
    return `the page rejects that value${secret ? "" : `: ${quote(clip(element.validationMessage, 150))}`}`;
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
