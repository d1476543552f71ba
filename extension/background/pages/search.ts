// web_search: the user's search engine, in a background tab.
import type { Room } from "../../page/protocol";
import { fitting, less } from "../../page/room";
import { quote } from "../../page/text";
import { defaultSearchEngine } from "../../search-engines";
import type { Report, Run } from "./call";
import { noteWritten } from "./known";
import { inNewTab, present } from "./open";
import { requireLeave, requireSwitches } from "./permission";
import { addressesIn, isBlocked, originOf, siteOf } from "./sites";

const RESULTS_MS = 2500;
const SUMMARY_CHARS = 120;

export async function search(run: Run, { query, room }: { query: string; room: Room }): Promise<Report> {
  const settings = await requireSwitches(run, "open");
  const url = (settings.searchUrl || defaultSearchEngine.url).replace("%s", () => encodeURIComponent(query));
  const origin = originOf(url);
  // The user has named an engine by choosing it. Some engines go straight to an address in the query.
  const reaches = [...(settings.searchUrl ? [] : [origin]), ...addressesIn(query)];
  await requireLeave(run, "open", {
    text: `Search the web on ${siteOf(url)}?`,
    detail: query,
    subject: ["search", url],
    origin,
    reaches,
  });
  await noteWritten(run, query.replace(/\bsite:\S+/g, ""));
  return inNewTab(run, url, async (script, notes) => {
    const results = await run.poll(
      RESULTS_MS,
      async () => {
        const found = await script.ask("searchResults");
        return found.length > 0 && (await script.ask("httpStatus")) < 400 ? found : undefined;
      },
      200,
    );
    if (!results) {
      const note =
        "The search gave no results. If the page below asks for a check that you are human, use page_handover.";
      return {
        ...(await present(script, [note, ...notes], {
          room: { chars: Math.min(room.chars, 2000), bytes: room.bytes },
        })),
        outcome: "error",
      };
    }
    await chrome.tabs.remove(script.tab.id);
    const left = less(room, "", SUMMARY_CHARS);
    const all = results
      // One address that is longer than the room must not keep out those after it.
      .filter((result) => !isBlocked(settings, result.url) && result.url.length < left.chars / 2)
      .map(({ title, url, snippet }, index) =>
        [`${index + 1}. ${quote(title)}`, url, snippet && quote(snippet)].filter(Boolean).join("\n   "),
      );
    const entries = fitting(all, left);
    return {
      outcome: "ok",
      text: [`${entries.length} results from ${siteOf(url)}. Open one by its exact URL.`, ...entries].join("\n"),
    };
  });
}
