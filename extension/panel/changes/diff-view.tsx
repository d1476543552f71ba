import { useMemo, useState } from "preact/hooks";
import type { DiffParams, Hunk } from "../../../wasm/embed/api.gen";
import { spanView, usePainted } from "../code/highlighted";
import type { Span } from "../code/languages";
import { engine } from "../state/engine";
import { count } from "../text/format";
import { ErrorNote } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Opening } from "../ui/screen";
import { type Line, layOut, sliceSpans } from "./rows";

const pageLength = 300;

export function DiffView(props: { of: DiffParams; split: boolean; method?: "folder.diff" }) {
  const { of, split, method = "files.diff" } = props;
  const [whole, setWhole] = useState(false);
  const [length, setLength] = useState(pageLength);
  const { value: diff, error } = useAnswer(
    () => engine.call(method, { ...of, whole }),
    [of.path, of.from, of.to, whole],
  );
  const shown = useMemo(() => firstLines(diff?.hunks ?? [], length), [diff, length]);
  if (!diff) return error ? <ErrorNote text={error} /> : <Opening />;
  const left = diff.hunks.reduce((sum, { lines }) => sum + lines.length, 0) - length;
  const notes = diff.notes ?? (diff.hunks.length > 0 ? [] : ["No lines differ."]);
  const oneSided = diff.hunks.every(({ lines }) => lines.every(({ change }) => change && change === lines[0]?.change));
  const unfold = () => {
    setWhole(true);
    setLength(Infinity);
  };
  return (
    <div class={split && !oneSided ? "diff split" : "diff"}>
      {notes.map((note) => (
        <p key={note} class="hint diff-note">
          {note}
        </p>
      ))}
      {shown.map((hunk, at) => (
        <>
          {hunk.from > 1 && (
            <button type="button" class="diff-gap" title="Show the whole file" onClick={unfold}>
              {count(hunk.from - endOf(diff.hunks[at - 1]), "unchanged line")}
            </button>
          )}
          <HunkView hunk={hunk} path={of.path} split={split && !oneSided} />
        </>
      ))}
      {left > 0 && (
        <Button look="quiet" class="more" onClick={() => setLength(2 * length)}>
          Show more of {count(left, "line")}
        </Button>
      )}
    </div>
  );
}

function firstLines(hunks: Hunk[], length: number): Hunk[] {
  let room = length;
  return hunks.flatMap((hunk) => {
    const lines = hunk.lines.slice(0, Math.max(room, 0));
    room -= hunk.lines.length;
    return lines.length > 0 ? { ...hunk, lines } : [];
  });
}

/** The number of the old line after a hunk. */
function endOf(hunk: Hunk | undefined): number {
  return hunk ? hunk.from + hunk.lines.filter(({ change }) => change !== "added").length : 1;
}

function HunkView({ hunk, path, split }: { hunk: Hunk; path: string; split: boolean }) {
  const { lines, pairs } = useMemo(() => layOut(hunk), [hunk]);
  const sideOf = (side: "from" | "to") => lines.flatMap((line) => (line[side] ? line.text : [])).join("\n");
  const [old, fresh] = [usePainted(sideOf("from"), path), usePainted(sideOf("to"), path)];
  const view = (line: Line | undefined, number: number | undefined) => {
    if (!line) return <div class="diff-line absent" />;
    const spans = line.to ? fresh?.[line.to - hunk.to] : old?.[(line.from ?? 0) - hunk.from];
    return <LineView line={line} number={number} spans={spans ?? [{ text: line.text }]} />;
  };
  return (
    <div class="hunk">
      {split
        ? pairs.flatMap(([left, right]) => [view(left, left?.from), view(right, right?.to)])
        : lines.map((line) => view(line, line.to ?? line.from))}
    </div>
  );
}

function LineView({ line, number, spans }: { line: Line; number: number | undefined; spans: Span[] }) {
  const [start, end] = line.marked ?? [0, 0];
  const part = (from: number, to?: number) => sliceSpans(spans, from, to).map(spanView);
  return (
    <div class={`diff-line ${line.change ?? ""}`}>
      <span class="number" aria-hidden="true">
        {number}
      </span>
      {line.change && <span class="unseen">{line.change}: </span>}
      <code>
        {part(0, start)}
        {end > start && <span class="marked">{part(start, end)}</span>}
        {part(end)}
        {line.ending && <span class="ending">{line.ending}</span>}
      </code>
    </div>
  );
}
