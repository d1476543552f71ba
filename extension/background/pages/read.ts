import type { Page } from "../../../wasm/embed/api.gen";
import type { Room, View } from "../../page/protocol";
import type { Reading, ReadRequest } from "../../page/read";
import { clip, quote } from "../../page/text";
import type { Report, Run } from "./call";
import { requireSwitches } from "./permission";
import { locate } from "./refs";
import { PageScript } from "./script";
import { chooseTab, withTab } from "./tabs";

/** Enough for the first line of a reading. */
const SUMMARY_CHARS = 150;

interface ReadArgs {
  tab?: number;
  view?: View;
  find?: string;
  ref?: string;
  from?: number;
  room: Room;
}

export async function read(run: Run, { tab: named, ref, view = "outline", ...rest }: ReadArgs): Promise<Report> {
  await requireSwitches(run, "read");
  const place = ref ? await locate(run, ref, named) : undefined;
  const tab = place?.tab ?? (await chooseTab(run, named));
  return withTab(run, tab, async () => {
    const script = new PageScript(run, tab, place?.document);
    const { summary, body } = await readPage(script, { ...rest, view, id: place?.id });
    return { outcome: "ok", text: `${summary}\n${body}`, page: script.page };
  });
}

/** Reads a page so that the summary and the body together fit the room. */
export async function readPage(script: PageScript, request: ReadRequest): Promise<{ summary: string; body: string }> {
  if (!script.page.url) await script.ask("httpStatus");
  const reading = await script.ask("read", {
    ...request,
    room: less(request.room, heading(script.page), SUMMARY_CHARS),
  });
  return {
    summary: `Tab ${script.tab.number}: ${extent(reading, request)}`,
    body: `${heading(script.page)}\n${reading.text}`.trimEnd(),
  };
}

/** The room that is left after `text` and some more characters. */
export function less({ chars, bytes }: Room, text: string, more = 0): Room {
  return { chars: chars - text.length - more, bytes: bytes - new TextEncoder().encode(text).length - more };
}

export function heading({ title = "", url }: Page): string {
  return `page ${quote(title)} ${clip(url, 300)}`;
}

function extent({ first, last, total, matches, cut }: Reading, { find, id }: ReadRequest): string {
  if (total === 0) return find ? "no line holds those words. Try fewer, or read without find." : "nothing is visible.";
  const found = find ? `${matches} matching ${matches === 1 ? "line" : "lines"} with the lines around, ` : "";
  if (cut) return `${found}line ${first} of ${total}, cut short. Raise maxChars.`;
  if (first === 1 && last === total)
    return find ? `${found}all shown.` : `the whole ${id === undefined ? "page" : "element"}.`;
  const ways = [
    last < total && `from=${last + 1} for more`,
    first > 1 && "from=1 for the start",
    !find && "find to search",
  ];
  return `${found}lines ${first}-${last} of ${total}. Use page_read with ${ways.filter(Boolean).join(", or ")}.`;
}
