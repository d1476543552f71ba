import { useRef } from "preact/hooks";
import type { Draft } from "../state/draft";
import { sentPrompts } from "../state/prompt-history";

/** Steps through earlier prompts with the arrow keys, but never over text that the user has typed. */
export function useRecall(draft: Draft): (event: KeyboardEvent) => boolean {
  const shown = useRef(-1);
  return (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false;
    const { value, selectionStart, selectionEnd } = event.currentTarget as HTMLTextAreaElement;
    const prompts = sentPrompts();
    const at = value === "" ? -1 : shown.current;
    const atEdge = selectionStart === value.length || selectionEnd === 0;
    const next = at + step;
    if ((value !== "" && value !== prompts[at]) || !atEdge || next < -1 || next >= prompts.length) return false;
    shown.current = next;
    draft.set(prompts[next] ?? "");
    return true;
  };
}
