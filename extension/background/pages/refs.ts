// Refs are numbered here, across all documents, so that no page can choose or repeat one.
import { ID_MARK } from "../../page/protocol";
import { failure, type Run } from "./call";
import { Counter, Stored, withNewest } from "./stored";
import { type Tab, tabNumbered } from "./tabs";

const DOCUMENTS_KEPT = 500;
const MARKED_ID = new RegExp(`${ID_MARK}(\\d+)${ID_MARK}`, "g");

interface DocumentName {
  document: string;
  tab: number;
  frame: number;
}

interface DocumentRefs extends DocumentName {
  /** The document's ids from `id` on have the refs from `ref` on. */
  ranges: { id: number; ref: number; count: number }[];
}

/** Where a ref leads. */
export interface Place {
  tab: Tab;
  frame: number;
  document: string;
  id: number;
}

const numbers = new Counter("pages.nextRef");
const documents = new Stored<DocumentRefs[]>("session", "pages.refs", []);

/** Turns the marked ids in a document's reply into refs. The document has given out `ids` of them. */
export async function withRefs(text: string, name: DocumentName, ids: number): Promise<string> {
  if (!text.includes(ID_MARK)) return text;
  const isOurs = (entry: DocumentRefs) => entry.document === name.document && entry.tab === name.tab;
  const all = await documents.update(async (list) => {
    const ranges = list.find(isOurs)?.ranges ?? [];
    const covered = ranges.reduce((sum, range) => sum + range.count, 0);
    if (covered >= ids) return list;
    const range = { id: covered, ref: await numbers.take(ids - covered), count: ids - covered };
    return withNewest(list, { ...name, ranges: [...ranges, range] }, DOCUMENTS_KEPT, isOurs);
  });
  const ranges = all.find(isOurs)?.ranges ?? [];
  return text.replace(MARKED_ID, (_, digits) => {
    const id = Number(digits);
    const range = ranges.findLast((candidate) => candidate.id <= id);
    return range ? `e${range.ref + id - range.id}` : "";
  });
}

/** Finds a ref's tab, document and id. If the call names a tab too, they must agree. */
export async function locate(run: Run, ref: string, named: number | undefined): Promise<Place> {
  const number = Number(ref.slice(1));
  for (const { document, tab, frame, ranges } of await run.step(() => documents.get())) {
    const range = ranges.find(({ ref: first, count }) => first <= number && number < first + count);
    if (!range) continue;
    if (named !== undefined && named !== tab) throw failure(`${ref} is in tab ${tab}, not in tab ${named}.`);
    return { tab: await tabNumbered(tab), frame, document, id: range.id + number - range.ref };
  }
  const why = (await numbers.hasGiven(number))
    ? "is from before the browser restarted, or from a page left long ago"
    : "is not a ref that a page has given";
  throw failure(`${ref} ${why}. Read the page again.`);
}
