// The list above the composer that completes a slash command or a mention.

import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Draft } from "../state/draft";
import { type Trigger, triggerAt } from "../text/trigger";
import { useAnswer } from "../ui/answer";
import { Icon } from "../ui/icon";

export interface Suggestion {
  label: string;
  hint: string;
  icon: IconNode;
  /** Takes the place of what was typed. */
  insert: string;
  take(): unknown;
}

export type Suggester = (trigger: Trigger) => Promise<Suggestion[]>;

export interface Assist {
  list: ComponentChildren;
  attributes: Record<string, string | undefined>;
  /** Call it when the text or the caret may have moved. */
  look(box: HTMLTextAreaElement): void;
  close(): void;
  /** Returns whether it has used the key. */
  onKey(event: KeyboardEvent): boolean;
}

export function useSuggestions(draft: Draft, suggest: Suggester): Assist {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const [dismissed, setDismissed] = useState<string>();
  const [chosen, setChosen] = useState(0);
  const text = draft.text.value;
  const trigger = caret === undefined || dismissed === text ? undefined : triggerAt(text, caret);
  const typed = trigger && trigger.sign + trigger.query;
  const { value } = useAnswer(async () => ({ typed, items: trigger ? await suggest(trigger) : [] }), [typed]);
  const items = (trigger && value?.typed?.startsWith(trigger.sign) && value.items) || [];
  const current = value?.typed === typed;
  const at = Math.min(chosen, items.length - 1);
  useLayoutEffect(() => setChosen(0), [typed]);
  useLayoutEffect(() => document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: "nearest" }), [id, at]);

  const take = (item: Suggestion | undefined) => {
    if (!item || !trigger || !caret || !box.current) return;
    // The typing may have gone on, or back, while the item was looked up.
    if (!box.current.value.startsWith(text.slice(0, caret))) return;
    box.current.setRangeText(item.insert, trigger.start, caret, box.current.selectionEnd > caret ? "preserve" : "end");
    draft.set(box.current.value);
    setCaret(box.current.selectionEnd);
    item.take();
  };
  // A key that comes before the list has caught up with the typing takes what the list will start with.
  const takeChosen = async () => take(current || !trigger ? items[at] : (await suggest(trigger))[0]);
  const keys: Record<string, () => unknown> = {
    ArrowDown: () => setChosen((at + 1) % items.length),
    ArrowUp: () => setChosen((at + items.length - 1) % items.length),
    Enter: takeChosen,
    Tab: takeChosen,
    Escape: () => setDismissed(text),
  };
  const open = items.length > 0;
  const lacking = current && !open && typed === "@";
  return {
    list: open ? (
      <List id={id} label={trigger?.sign === "/" ? "Commands" : "Mentions"} {...{ items, at, take }} />
    ) : (
      lacking && <p class="suggestions hint">There is nothing to mention yet. Open a web page, or add a file.</p>
    ),
    attributes: {
      "aria-autocomplete": "list",
      "aria-controls": open ? id : undefined,
      "aria-activedescendant": open ? `${id}-${at}` : undefined,
    },
    look(element) {
      box.current = element;
      setCaret(element.selectionStart === element.selectionEnd ? element.selectionEnd : undefined);
    },
    close: () => setCaret(undefined),
    onKey(event) {
      const handle = open && !event.shiftKey && keys[event.key];
      if (handle) handle();
      return Boolean(handle);
    },
  };
}

function List(props: { id: string; label: string; items: Suggestion[]; at: number; take(item: Suggestion): void }) {
  return (
    <div id={props.id} class="suggestions" role="listbox" aria-label={props.label} tabIndex={0}>
      {props.items.map((item, at) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the focus stays in the composer, which has the keys
        <div
          key={at}
          id={`${props.id}-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === props.at}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => props.take(item)}
        >
          <Icon of={item.icon} />
          <strong class="one-line" dir="auto">
            {item.label}
          </strong>
          <span class="hint one-line grow">{item.hint}</span>
        </div>
      ))}
    </div>
  );
}
