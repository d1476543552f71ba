import { allElements } from "./dom";
import type { Password } from "./protocol";
import { masked, spellingsOf } from "./spellings";

// A field stays secret once it has been, so that "Show password" does not show it to the model.
const seen = new WeakSet<Element>();
let saved: Password[] = [];
const known = new Set<string>();
let spellings: string[] = [];

function isMasked(field: HTMLInputElement): boolean {
  const style = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  return field.type === "password" || /^(disc|circle|square)$/.test(style);
}

export function isSecret(element: Element): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement)) return false;
  const named =
    element.type === "text" && /passw(or)?d|pwd/i.test(`${element.autocomplete} ${element.name} ${element.id}`);
  if (named || isMasked(element)) seen.add(element);
  return seen.has(element);
}

export function rememberPasswords(passwords: Password[]): void {
  saved = passwords;
  if (passwords.every(({ value }) => known.has(value))) return;
  for (const { value } of passwords) known.add(value);
  spellings = spellingsOf(known);
}

export const savedPasswords = (): Password[] => saved;

/** Saved passwords go before text is cut or searched, which could give them away piece by piece. */
export const withoutSaved = (text: string): string => masked(text, spellings);

/** What the password fields hold, so that it can be kept out of the network log. */
export function enteredPasswords(): string[] {
  return [...document.querySelectorAll("input")]
    .filter((field) => field.value && isSecret(field))
    .map(({ value }) => value);
}

/** All that a screenshot could show as text, and whether a password field can be read off it. */
export function exposure(): { text: string; revealed: boolean } {
  const parts = [document.documentElement.textContent];
  let revealed = false;
  for (const element of allElements(document, (shadow) => parts.push(shadow.textContent))) {
    if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) continue;
    if (!element.checkVisibility() || (element instanceof HTMLInputElement && isMasked(element))) continue;
    parts.push(element.value, element.placeholder);
    revealed ||= element.value !== "" && isSecret(element);
  }
  return { text: parts.join("\n"), revealed };
}

/** The page's address, which holds the password after a form was sent with GET. */
export function withoutPasswords(address: string): string {
  return address.replace(/([?&#][^=&#]*(?:passw(?:or)?d|pwd|\bpass\b)[^=&#]*=)[^&#]+/gi, "$1…");
}
