import { useEffect, useState } from "preact/hooks";
import type { SearchHit } from "../../../wasm/embed/api.gen";
import { engine, messageOf } from "../state/engine";
import { threads, titleOf } from "../state/overview";
import { hrefOf } from "../state/route";
import { whoseTask } from "../tasks/task-thread";
import { count } from "../text/format";
import { ErrorNote } from "../ui/action";

const pauseMilliseconds = 150;
const limit = 100;

export function SearchResults({ query }: { query: string }) {
  const [found, setFound] = useState<{ hits?: SearchHit[]; error?: string }>({});
  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const result = await engine
        .call("threads.search", { query, limit })
        .catch((error) => ({ error: messageOf(error) }));
      if (current) setFound(result);
    }, pauseMilliseconds);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [query, threads.value.length]);

  const { hits, error } = found;
  return (
    <>
      <ErrorNote text={error} />
      <p class={hits?.length === 0 ? "empty" : "hint tally"} role="status">
        {hits && tally(hits.length)}
      </p>
      <ul>
        {hits?.map((hit) => (
          <Hit key={`${hit.thread}/${hit.message}`} hit={hit} />
        ))}
      </ul>
    </>
  );
}

function Hit({ hit }: { hit: SearchHit }) {
  const whose = whoseTask(hit.thread);
  const match = (
    <>
      {hit.before}
      <mark>{hit.match}</mark>
      {hit.after}
    </>
  );
  return (
    <li class="list-row">
      <a href={hrefOf({ screen: "thread", thread: hit.thread, message: hit.message ?? 0 })}>
        <strong class="one-line" dir="auto">
          {hit.message ? titleOf(hit) : match}
        </strong>
        {whose && <span class="hint one-line">{whose}</span>}
        {hit.message && (
          <span class="hint" dir="auto">
            {match}
          </span>
        )}
      </a>
    </li>
  );
}

function tally(hits: number): string {
  if (hits === 0) return "Nothing matches.";
  return hits < limit ? count(hits, "result") : `The first ${limit} results. Add a word to narrow them.`;
}
