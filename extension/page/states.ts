import { isEditor, isField } from "./roles";
import { isSecret, savedPasswords } from "./secrets";
import { clip, quote } from "./text";

const VALUE_LENGTH = 300;
const OPTIONS_SHOWN = 20;

const ARIA_STATES: [attribute: string, words: Record<string, string>][] = [
  ["aria-checked", { true: "checked", mixed: "mixed" }],
  ["aria-pressed", { true: "pressed", mixed: "mixed" }],
  ["aria-selected", { true: "selected" }],
  ["aria-expanded", { true: "expanded", false: "collapsed" }],
  ["aria-current", { true: "current", page: "current", step: "current" }],
  ["aria-invalid", { true: "invalid" }],
];

export function isDisabled(element: Element): boolean {
  if (element.matches(":disabled") || element.closest('[aria-disabled="true"], [inert]')) return true;
  const root = element.getRootNode();
  return root instanceof ShadowRoot && root.host.closest('[aria-disabled="true"], [inert]') !== null;
}

export function isReadOnly(element: Element): boolean {
  return element.matches('input[readonly], textarea[readonly], [aria-readonly="true"]');
}

export function isToggle(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/** Undefined for an element that cannot be checked. */
export function checkedState(element: Element): boolean | "mixed" | undefined {
  if (isToggle(element)) return element.indeterminate ? "mixed" : element.checked;
  const stated = element.ariaChecked ?? element.ariaPressed;
  return stated === null ? undefined : stated === "mixed" ? stated : stated === "true";
}

/** The words that follow a control's ref. */
export function statesOf(element: Element, role: string, content: string): string[] {
  const states = isField(role) ? valueStates(element, content) : [];
  if (isToggle(element)) {
    if (element.indeterminate || element.checked) states.push(element.indeterminate ? "mixed" : "checked");
  } else if (element instanceof HTMLInputElement && !/^(text|search|button|submit|range)$/.test(element.type)) {
    states.unshift(`type=${element.type}`);
    states.push(...value(Array.from(element.files ?? [], ({ name }) => name).join(", ")));
  } else if (element instanceof HTMLInputElement && element.type === "range") {
    states.push(`min=${element.min || 0}`, `max=${element.max || 100}`);
  } else if (element.localName === "summary") {
    states.push(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  }
  for (const [attribute, words] of ARIA_STATES) {
    const value = element.getAttribute(attribute);
    if (value && Object.hasOwn(words, value)) states.push(words[value] ?? "");
  }
  if (isDisabled(element)) states.push("disabled");
  if (isField(role) && isReadOnly(element)) states.push("readonly");
  if (element.hasAttribute("required") || element.ariaRequired === "true") states.push("required");
  return [...new Set(states)];
}

function valueStates(element: Element, content: string): string[] {
  if (element instanceof HTMLSelectElement) {
    const labels = (options: Iterable<HTMLOptionElement>) => Array.from(options, (option) => clip(option.label, 60));
    const all = labels(element.options);
    const more = all.length > OPTIONS_SHOWN ? ` and ${all.length - OPTIONS_SHOWN} more` : "";
    const options = `options=${JSON.stringify(all.slice(0, OPTIONS_SHOWN))}${more}`;
    return [...value(labels(element.selectedOptions).join(", ")), options];
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (isSecret(element as Element)) {
      const saved = element.type === "password" ? savedPasswords().map(({ name }) => `secret=${quote(name)}`) : [];
      return element.value ? ["filled", ...saved] : saved;
    }
    return value(element.value);
  }
  return value(isEditor(element) ? content : (element.ariaValueText ?? element.ariaValueNow ?? content));
}

function value(text: string): string[] {
  const shown = clip(text, VALUE_LENGTH);
  return shown ? [`value=${quote(shown)}`] : [];
}
