import { useState } from "preact/hooks";
import { decodeText } from "../../preview/decode";
import { messageOf } from "../state/engine";
import { clip, count } from "../text/format";
import { useShowMore } from "../ui/show-more";
import { Pending } from "./pending";
import { type FileProps, useBlob } from "./use-file";

const mostBytes = 20_000_000;
const mostCharacters = 10_000;
/** A group starts open while the levels above it leave room for so many lines. */
const openLines = 100;

/** A number as the file spells it, since an id can have more digits than a double keeps. */
class Digits {
  constructor(readonly source: string) {}
}

export function JsonView(props: FileProps) {
  const { value, error } = useBlob(props, async (content) => ({ root: parse(await decodeText(content)) }), mostBytes);
  if (!value) return <Pending error={error} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="scroller" tabIndex={0}>
      <div class="viewer-page json-tree">
        <Value value={value.root} room={openLines} top />
      </div>
    </div>
  );
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text, (_name, value, context?: { source: string }) =>
      typeof value === "number" && context && context.source !== String(value) ? new Digits(context.source) : value,
    );
  } catch (error) {
    if (error instanceof RangeError) throw new Error("This JSON nests too deep to be shown.");
    throw new Error(`This is not valid JSON. ${messageOf(error)}.`);
  }
}

interface ValueProps {
  name?: string;
  value: unknown;
  room: number;
  top?: boolean;
}

function Value({ name, value, room, top }: ValueProps) {
  const label = name !== undefined && <span class="json-name">{clip(name, 200)}: </span>;
  const isGroup = typeof value === "object" && value !== null && !(value instanceof Digits);
  const names = isGroup ? Object.keys(value) : [];
  const [open, setOpen] = useState(top || names.length <= room);
  if (names.length === 0) {
    const text = value instanceof Digits ? value.source : JSON.stringify(value);
    return (
      <div class="json-leaf">
        {label}
        <span class={typeof value === "string" ? "" : "json-literal"}>
          {text.length > mostCharacters ? `${text.slice(0, mostCharacters)}…` : text}
        </span>
      </div>
    );
  }
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {label}
        <span class="json-name">
          {Array.isArray(value) ? `[${count(names.length, "item")}]` : `{${count(names.length, "field")}}`}
        </span>
      </summary>
      {open && <Members group={value as Record<string, unknown>} names={names} room={room / names.length - 1} />}
    </details>
  );
}

function Members({ group, names, room }: { group: Record<string, unknown>; names: string[]; room: number }) {
  const [shown, more] = useShowMore(names);
  return (
    <div class="json-members">
      {shown.map((name) => (
        <Value key={name} name={name} value={group[name]} room={room} />
      ))}
      {more}
    </div>
  );
}
