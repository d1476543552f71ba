import { focusedElement } from "../dom";
import { arm, watchForm } from "../guard";
import { Refusal } from "../protocol";
import { mention } from "../refs";
import { isField } from "../roles";
import { type Item, itemOf } from "../snapshot";
import { type Stakes, stakesOfClick, stakesOfEnter } from "../stakes";
import { enabled, type Target, targetOf } from "../target";

const MOVES = /^(Tab|Escape|Arrow\w+|Page\w+|Home|End)$/;

export interface Press {
  id: number;
  key: string;
  /** Control, Alt or Meta is held. */
  chord: boolean;
}

export function inspectPress({ id, key, chord }: Press): Target {
  const item = enabled(id);
  const { address, ...target } = targetOf(item, stakesOfKey(item, key, chord));
  return key === "Enter" && address ? { ...target, address } : target;
}

function stakesOfKey(item: Item, key: string, chord: boolean): Stakes {
  if (MOVES.test(key)) return {};
  if (isField(item.role)) {
    if (key === "Enter") return chord ? { risk: "submit" } : stakesOfEnter(item);
    return chord && !/^([abiuyz]|Backspace|Delete)$/i.test(key) ? { risk: "other" } : {};
  }
  if (key === "Enter" && item.element.matches("input:not([type=submit], [type=button])")) return stakesOfEnter(item);
  if ((key === "Enter" || key === " ") && item.operable && !chord) return stakesOfClick(item);
  // Outside a field, any key may be a shortcut.
  return { risk: key === "Delete" || key === "Backspace" ? "delete" : "other" };
}

export function armPress({ id }: { id: number }): void {
  const item = enabled(id);
  const element = item.element as HTMLElement;
  const hasFocus = () => (focusedElement() ?? document.documentElement) === element;
  if (!hasFocus()) element.focus();
  if (!hasFocus()) throw new Refusal(`${mention(item)} did not take the focus. Try a click on it first.`);
  arm({ types: ["keydown", "keypress", "keyup"], isOnTarget: hasFocus });
  watchForm((element as Partial<HTMLInputElement>).form ?? null);
}

export function describeFocus(): string {
  const element = focusedElement();
  const item = element && itemOf(element);
  return item?.operable ? mention(item) : "";
}
