import type { Room, View } from "../../page/protocol";
import type { Reading, ReadRequest } from "../../page/read";
import { heading, less } from "../../page/room";
import { failure, type Report, type Run } from "./call";
import { childrenOf, DEEPEST_FRAME, inFrame } from "./frames";
import { requireSwitches } from "./permission";
import { locate } from "./refs";
import { PageScript } from "./script";
import { chooseTab, stateOf } from "./tabs";
import { withTab } from "./turns";

/** Enough for the first line of a reading. */
const SUMMARY_CHARS = 190;
/** A frame's share when every line counts: in a search, a later part, or a read that is kept. */
const WHOLE_FRAME: Room = { chars: 400_000, bytes: 1_200_000 };
const FRAME_READ_MS = 5000;

interface ReadArgs {
  tab?: number;
  view?: View;
  find?: string;
  ref?: string;
  from?: number;
  keep?: boolean;
  room: Room;
}

export async function read(run: Run, { tab: named, ref, view = "outline", ...rest }: ReadArgs): Promise<Report> {
  await requireSwitches(run, "read");
  const place = ref ? await locate(run, ref, named) : undefined;
  const tab = place?.tab ?? (await chooseTab(run, named));
  return withTab(run, tab, async () => {
    const script = new PageScript(run, tab, place?.frame, place?.document);
    return readingReport(script, [], { ...rest, view, id: place?.id });
  });
}

/** Reads a page, after some notes, so that the whole report fits the room. */
export async function readingReport(script: PageScript, notes: string[], request: ReadRequest): Promise<Report> {
  const { summary, body, whole } = await readPage(script, { ...request, room: less(request.room, notes.join(" ")) });
  return { outcome: "ok", text: `${[...notes, summary].join(" ")}\n${body}`, page: script.page, whole };
}

export async function readPage(script: PageScript, request: ReadRequest) {
  const reading = await readDocument(
    script,
    { ...request, room: less(request.room, "", SUMMARY_CHARS), headed: true },
    0,
  );
  return {
    summary: `Tab ${script.tab.number}: ${extent(reading, request)}`,
    body: `${heading(script.page)}\n${reading.text}`.trimEnd(),
    whole: reading.whole && `${heading(script.page)}\n${reading.whole}\n`,
  };
}

export async function readDocument(script: PageScript, request: ReadRequest, depth: number): Promise<Reading> {
  const reading = await script.ask("read", request);
  if (reading === "pdf") return script.ask("readGiven", { ...request, text: await pdfText(script) });
  if (reading !== "frames") return reading;
  const children = depth < DEEPEST_FRAME ? await childrenOf(script) : new Map<string, number>();
  const { view, find, from = 1, keep } = request;
  // One line too many is how the reading knows that more follows.
  const room =
    find || keep || from > 1 ? WHOLE_FRAME : { chars: 2 * request.room.chars + 2000, bytes: WHOLE_FRAME.bytes };
  const shown = await script.ask("shownDocuments", { among: [...children.keys()] });
  const texts = shown.map(async (name) => {
    const frame = children.get(name);
    const inner =
      frame &&
      (await inFrame(script, frame, (child) => readDocument(child, { view, room, from: 1 }, depth + 1), FRAME_READ_MS));
    return inner ? [[name, inner.text] as const] : [];
  });
  return script.ask("readWithFrames", { ...request, texts: Object.fromEntries((await Promise.all(texts)).flat()) });
}

/** The browser's viewer gives no access to its text, so the offscreen document fetches the file and reads it. */
async function pdfText({ run, tab, frame }: PageScript): Promise<string> {
  const url =
    frame === 0
      ? (await stateOf(tab)).url
      : (await chrome.webNavigation.getFrame({ tabId: tab.id, frameId: frame }))?.url;
  const answer = await run.step(() =>
    chrome.runtime.sendMessage<object, { text?: string; error?: string }>({ type: "pdf.text", url }),
  );
  if (answer.text === undefined) throw failure(`Tab ${tab.number} shows a PDF that cannot be read: ${answer.error}.`);
  return answer.text;
}

function extent({ first, last, total, matches, cut, contentOnly }: Reading, { find, id }: ReadRequest): string {
  if (total === 0) return find ? "no line holds those words. Try fewer, or read without find." : "nothing is visible.";
  const lead = find
    ? `${matches} matching ${matches === 1 ? "line" : "lines"} with the lines around, `
    : contentOnly
      ? "the main content, without menus, "
      : "";
  const of = total === undefined ? "many" : total;
  if (cut) return `${lead}line ${first} of ${of}, cut short. Raise maxChars.`;
  if (first === 1 && last === total)
    return lead ? `${lead}all shown.` : `the whole ${id === undefined ? "page" : "element"}.`;
  const ways = [
    last !== total && `from=${last + 1} for more`,
    first > 1 && "from=1 for the start",
    !find && "find to search",
  ];
  return `${lead}lines ${first}-${last} of ${of}. Use page_read with ${ways.filter(Boolean).join(", or ")}.`;
}
