// Choosing an option: of a select element, or of a list that the page draws itself.
import { focusedElement, referredTo } from "../dom";
import { arm } from "../guard";
import { Refusal } from "../protocol";
import { idOf, mention } from "../refs";
import { scrolls } from "../roles";
import { areaOf, type Item, itemOf, pageRoot, snapshot } from "../snapshot";
import { stakesOfChoice, stakesOfClick } from "../stakes";
import { isReadOnly } from "../states";
import { enabled, type Target, targetOf } from "../target";
import { clip, fold, quote } from "../text";
import { announceChange } from "./announce";

const OPTION_ROLES = /^(option|menuitem\w*|treeitem)$/;
const OPTIONS_NAMED = 15;

interface Choice {
  id: number;
  option: string;
}

let control: Element | undefined;
let chosenOption: Element | undefined;
let undo = () => {};
/** The text on the page before the list was opened. */
let shownBefore = new Set<Element>();

export interface Chooser extends Target {
  native: boolean;
  /** It is a select that shows its options as a list, not in a pop-up of the browser's. */
  listed: boolean;
  /** Its options are on the page without a click. */
  open: boolean;
  /** It takes text that narrows its options. */
  editable: boolean;
  /** The label of the option that a select would get. */
  option?: string | undefined;
}

export function inspectChooser({ id, option }: Choice): Chooser {
  const item = enabled(id);
  const { element } = item;
  const native = element instanceof HTMLSelectElement;
  const label = native ? optionOf(item, element, option).label : undefined;
  // The list of an ordinary button is opened by a click, which may do anything.
  const isList = native || /^(combobox|listbox|textbox|searchbox)$/.test(item.role);
  const risk = stakesOfChoice(item, label ?? option).risk ?? (isList ? undefined : stakesOfClick(item).risk);
  const open = element.ariaExpanded === "true" || item.role === "listbox";
  return {
    ...targetOf(item, { risk }),
    option: label,
    native,
    listed: native && (element.size > 1 || (element.multiple && element.size !== 1)),
    open,
    editable: element.matches("input") && !isReadOnly(element),
  };
}

/** The candidates whose label is the text, or else the text and a remark. "Sudan" is not "South Sudan". */
function matching<T>(candidates: T[], labelOf: (candidate: T) => string, text: string): T[] {
  const wanted = fold(text);
  const tests = [
    (label: string) => label === text,
    (label: string) => fold(label) === wanted,
    (label: string) => fold(label).startsWith(wanted) && /^( ?[(,:[]| [-–—·|] )/.test(fold(label).slice(wanted.length)),
  ];
  return tests.map((test) => candidates.filter((each) => test(labelOf(each)))).find((found) => found.length > 0) ?? [];
}

function listed(all: string[], like = ""): string {
  const isLike = (label: string) => Number(fold(label).includes(fold(like)));
  const labels = all.toSorted((a, b) => isLike(b) - isLike(a));
  const more = labels.length > OPTIONS_NAMED ? ` and ${labels.length - OPTIONS_NAMED} more` : "";
  return (
    labels
      .slice(0, OPTIONS_NAMED)
      .map((label) => quote(clip(label, 60)))
      .join(", ") + more
  );
}

function optionOf(item: Item, select: HTMLSelectElement, text: string): HTMLOptionElement {
  const all = [...select.options].filter((option) => !option.hidden);
  const byLabel = matching(all, ({ label }) => label, text);
  const found = byLabel.length > 0 ? byLabel : all.filter(({ value }) => value === text);
  const labels = (found.length > 0 ? found : all).map(({ label }) => label);
  const [option] = found;
  if (!option) throw new Refusal(`${mention(item)} has no option ${quote(text)}. It has ${listed(labels, text)}.`);
  if (new Set(labels).size > 1) throw new Refusal(`${quote(text)} fits several options: ${listed(labels)}. Give one.`);
  if (option.matches(":disabled"))
    throw new Refusal(`The option ${quote(option.label)} of ${mention(item)} is disabled.`);
  return option;
}

/**
 * Readies a select so that one typed letter picks the option, and so the page gets one trusted change.
 * It returns that letter, or "" if there is nothing more to do.
 */
export function armSelect({ id, option: text }: Choice): string {
  const item = enabled(id);
  const select = item.element as HTMLSelectElement;
  const option = optionOf(item, select, text);
  const { selectedIndex } = select;
  [control, undo] = [select, () => {}];
  if (option.selected) return "";
  // Leaving the field ends the browser's memory of earlier letters.
  select.blur();
  select.focus({ preventScroll: true });
  const letter = /^\S/u.exec(option.label)?.[0] ?? "";
  if (letter.length !== 1 || select.multiple || select.length < 2 || focusedElement() !== select) {
    option.selected = true;
    announceChange(select);
    return "";
  }
  const primed = (option.index + select.length - 1) % select.length;
  select.selectedIndex = primed;
  undo = () => {
    if (select.selectedIndex === primed) select.selectedIndex = selectedIndex;
  };
  arm({ types: ["keydown", "keypress", "keyup"], isOnTarget: () => focusedElement() === select });
  return letter;
}

/** The option to click in a select that is drawn as a list, unless it is chosen already. */
export function optionToClick({ id, option: text }: Choice): { id: number; adds: boolean } | undefined {
  const item = enabled(id);
  const select = item.element as HTMLSelectElement;
  const option = optionOf(item, select, text);
  [control, undo] = [select, () => {}];
  return option.selected ? undefined : { id: idOf(areaOf(option)), adds: select.multiple };
}

export function undoSelect(): void {
  undo();
  undo = () => {};
}

const words = (text: string) =>
  ` ${fold(text)
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()} `;

const flatten = (items: Item[]): Item[] => items.flatMap((item) => [item, ...flatten(item.children)]);

export function beginChoice({ id }: { id: number }): void {
  control = enabled(id).element;
  shownBefore = new Set(flatten(snapshot(pageRoot())).map(({ element }) => element));
}

function offered(): Item[] {
  const controlled = control ? (control.ariaControlsElements ?? referredTo(control, "aria-controls")) : [];
  const owned = control?.matches("[role=listbox]") ? [control] : controlled;
  const own = flatten(owned.flatMap((list) => snapshot(list))).filter(({ role }) => OPTION_ROLES.test(role));
  if (own.length > 0) return own;
  const all = flatten(snapshot(pageRoot()));
  const fresh = all.filter(({ element }) => !shownBefore.has(element));
  const lists = [fresh, control?.ariaExpanded === "true" ? all : []];
  const marked = lists
    .map((items) => items.filter(({ role }) => OPTION_ROLES.test(role)))
    .find((items) => items.length > 0);
  if (marked) return marked;
  const controls = fresh.filter(({ operable, name }) => operable && name);
  const loose = fresh.filter(
    ({ role, element }) => role === "text" && !controls.some((each) => each.element.contains(element)),
  );
  return [...controls, ...loose.map(({ element }) => areaOf(element))];
}

export interface Offer {
  option?: Target & { id: number };
  /** The labels of the options, in words. */
  others: string;
  /** A list that draws only what is in view has been scrolled on. */
  scrolled?: boolean;
}

export function findOption({ option: text }: { option: string }): Offer {
  const all = offered();
  const found = matching(all, ({ name }) => name, text);
  const [item] = found;
  const labels = (item ? found : all).map(({ name }) => name);
  if (item && new Set(labels).size === 1) {
    chosenOption = item.element;
    const stakes =
      OPTION_ROLES.test(item.role) || !item.operable ? stakesOfChoice(item, item.name) : stakesOfClick(item);
    return { option: { ...targetOf(item, stakes), id: idOf(item) }, others: "" };
  }
  let box = all[0]?.element.parentElement;
  while (box && !scrolls(box, getComputedStyle(box))) box = box.parentElement;
  const was = box?.scrollTop;
  if (!item && box && !box.contains(control ?? null)) box.scrollBy({ top: box.clientHeight, behavior: "instant" });
  return { others: listed(labels, text), scrolled: box?.scrollTop !== was };
}

/** What the control shows now, if that is not the option. */
export function choiceFault({ option, chosen }: { option: string; chosen?: number | undefined }): string {
  undoSelect();
  const item = control?.isConnected ? itemOf(control) : undefined;
  if (!item) return "";
  if (control instanceof HTMLSelectElement) {
    const shown = [...control.selectedOptions].map(({ label }) => label).join(", ");
    return optionOf(item, control, option).selected
      ? ""
      : `the page did not keep that: it shows ${quote(clip(shown, 100))}`;
  }
  // A chip or a hidden field beside the control may be what holds the choice, and a menu holds none.
  const around = control?.parentElement?.parentElement ?? control ?? null;
  const holders = flatten(snapshot(around)).filter(
    ({ role, states }) => !OPTION_ROLES.test(role) || states.includes("selected"),
  );
  const listText = new Set(
    flatten(holders.filter(({ role }) => role === "listbox").flatMap(({ children }) => children)),
  );
  const shows = (each: Item) =>
    (each.role !== "text" || !listText.has(each)) && words(`${each.name} ${each.states}`).includes(words(option));
  // A field holds the option's text as soon as that is typed, so only a list that has closed shows a choice.
  const stillOffered = offered().some(
    ({ element, states }) => element === chosenOption && !states.includes("selected"),
  );
  if (control instanceof HTMLInputElement && stillOffered) return "the list still offers that option";
  const isMenu = chosen !== undefined && !/^(combobox|listbox)$/.test(item.role);
  return isMenu || holders.some(shows) ? "" : `${mention(item)} does not show that choice`;
}
