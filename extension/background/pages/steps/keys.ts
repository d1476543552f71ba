// Key names, as the browser's input events want them.
import { failure } from "../call";
import type { Session } from "../session";

const MODIFIERS: Record<string, number> = {
  alt: 1,
  option: 1,
  control: 2,
  ctrl: 2,
  meta: 4,
  cmd: 4,
  command: 4,
  shift: 8,
};
const SHIFT = 8;
const NAMED: [key: string, keyCode: number, ...aliases: string[]][] = [
  ["Enter", 13, "return"],
  ["Tab", 9],
  ["Escape", 27, "esc"],
  ["Backspace", 8],
  ["Delete", 46, "del"],
  ["Insert", 45],
  ["Home", 36],
  ["End", 35],
  ["PageUp", 33],
  ["PageDown", 34],
  [" ", 32, "space"],
  ["ArrowLeft", 37, "left"],
  ["ArrowUp", 38, "up"],
  ["ArrowRight", 39, "right"],
  ["ArrowDown", 40, "down"],
  ...Array.from({ length: 12 }, (_, index): [string, number] => [`F${index + 1}`, 112 + index]),
];
const onMac = navigator.userAgent.includes("Macintosh");
/** The modifier of shortcuts, which also adds to a selection. */
export const COMMAND = MODIFIERS[onMac ? "meta" : "control"];

export interface Key {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  modifiers: number;
  text?: string | undefined;
  commands?: string[];
}

/** Reads a key such as Enter, a or Control+Shift+K. */
export function parseKey(written: string): Key {
  const parts = written.length === 1 ? [written] : written.trim().split(/\s*\+\s*(?=.)/);
  const last = parts.pop() ?? "";
  const unknown = () =>
    failure(
      `${JSON.stringify(written.slice(0, 40))} is not a key. Give one such as Enter, Escape, ArrowDown, a or Control+a; use the step "type" for text.`,
    );
  if (!parts.every((part) => Object.hasOwn(MODIFIERS, part.toLowerCase()))) throw unknown();
  const modifiers = parts.reduce((bits, part) => bits | (MODIFIERS[part.toLowerCase()] ?? 0), 0);
  const chord = (modifiers & ~SHIFT) !== 0;
  const named = NAMED.find(([key, , ...aliases]) => [key.toLowerCase(), ...aliases].includes(last.toLowerCase()));
  if (!named && [...last].length !== 1) throw unknown();
  const key = named?.[0] ?? (modifiers & SHIFT ? last.toUpperCase() : chord ? last.toLowerCase() : last);
  if (
    (chord && /^[cvx]$/i.test(key)) ||
    (modifiers !== 0 && key === "Insert") ||
    (modifiers === SHIFT && key === "Delete")
  ) {
    throw failure('The clipboard is the user\'s, so its keys are not pressed. Use the step "type".');
  }
  const upper = key.toUpperCase();
  const plain = /^[A-Z\d]$/.test(upper);
  const code = named ? key.replace(" ", "Space") : plain ? `${/\d/.test(key) ? "Digit" : "Key"}${upper}` : "";
  const text = chord ? undefined : key === "Enter" ? "\r" : [...key].length === 1 ? key : undefined;
  // On a Mac, the system and not the page turns this key into its command.
  const commands = chord && key === "a" ? ["selectAll"] : [];
  return {
    key,
    code,
    windowsVirtualKeyCode: named?.[1] ?? (plain ? upper.charCodeAt(0) : 0),
    modifiers,
    text,
    commands,
  };
}

export const isChord = ({ modifiers }: Key): boolean => (modifiers & ~SHIFT) !== 0;

export const selectAll = (): Key => parseKey(onMac ? "Meta+a" : "Control+a");

export function keyDown(session: Session, key: Key): Promise<unknown> {
  return session.send("Input.dispatchKeyEvent", { type: key.text ? "keyDown" : "rawKeyDown", ...key });
}

export function keyUp(session: Session, { text, commands, ...key }: Key): Promise<unknown> {
  return session.send("Input.dispatchKeyEvent", { type: "keyUp", ...key });
}
