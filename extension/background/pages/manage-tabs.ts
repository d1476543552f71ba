// page_tabs: lists, closes and moves tabs.
import type { Room } from "../../page/protocol";
import { fitting, less } from "../../page/room";
import { withoutPasswords } from "../../page/secrets";
import { masked } from "../../page/spellings";
import { clip, quote } from "../../page/text";
import { failure, type Report, type Run } from "./call";
import { withoutCredentials } from "./credentials";
import { detach } from "./debugger";
import { formAnswers } from "./navigation";
import { inSameTab, needFor } from "./open";
import { savedSpellings } from "./passwords";
import { requireLeave, requireSwitches } from "./permission";
import { PageScript } from "./script";
import { isBlocked, originOf, siteOf } from "./sites";
import { chooseTab, isOwn, isWeb, stateOf, type Tab, tabWithId, updateThreadTab } from "./tabs";
import { inTurn, withTab } from "./turns";

const CLOSE_MS = 3000;
const SUMMARY_CHARS = 80;

const MOVES = {
  back: { words: "Go back in", go: (id: number) => chrome.tabs.goBack(id) },
  forward: { words: "Go forward in", go: (id: number) => chrome.tabs.goForward(id) },
  reload: { words: "Reload", go: (id: number) => chrome.tabs.reload(id) },
};

interface TabsArgs {
  do: "list" | "close" | keyof typeof MOVES;
  tab?: number;
  room: Room;
}

export async function manageTabs(run: Run, { do: verb, tab: named, room }: TabsArgs): Promise<Report> {
  await requireSwitches(run, "read");
  if (verb === "list") return list(run, room);
  const tab = await chooseTab(run, named);
  return (verb === "close" ? inTurn : withTab)(run, tab, async () => {
    const need = needFor(run, tab);
    const shown = await run.step(() => chrome.webNavigation.getFrame({ tabId: tab.id, frameId: 0 }));
    const { url = "", documentId } = shown ?? {};
    // Loading the answer to a form again sends the form again.
    const resends = verb === "reload" && (await formAnswers.get()).includes(documentId ?? "");
    await requireLeave(run, need, {
      text: `${verb === "close" ? "Close" : MOVES[verb].words} ${need === "open" ? "Bobbin's" : "your"} tab on ${siteOf(url)}?`,
      detail: resends ? "The page came from a form, which may be sent again." : undefined,
      tab: tab.number,
      subject: [verb, tab.number, documentId, url],
      origin: originOf(url),
      reaches: [],
      risk: resends ? "submit" : need === "navigate" && verb !== "back" && verb !== "forward" ? "other" : undefined,
    });
    if (verb === "close") return close(run, tab);
    const go = () => move(run, tab, verb);
    return inSameTab(run, tab, go, { room });
  });
}

async function move(run: Run, tab: Tab, verb: keyof typeof MOVES): Promise<void> {
  if (verb === "reload") return MOVES.reload.go(tab.id);
  // The browser's own Back skips the pages on which no person has clicked.
  const from = (await stateOf(tab)).url;
  const script = new PageScript(run, tab);
  const possible = await script.ask("traverse", { by: verb === "back" ? -1 : 1 }).catch(() =>
    MOVES[verb].go(tab.id).then(
      () => true,
      () => false,
    ),
  );
  const moved = async () => {
    const { url, pendingUrl, status } = await stateOf(tab);
    return url !== from || pendingUrl !== undefined || status === "loading" || undefined;
  };
  if (!possible || !(await run.poll(1500, moved, 15))) throw failure(`Tab ${tab.number} has no page to go ${verb} to.`);
}

async function close(run: Run, tab: Tab): Promise<Report> {
  detach(tab.id);
  const closed = await Promise.race([
    run.input(() => chrome.tabs.remove(tab.id)).then(() => true),
    run.sleep(CLOSE_MS),
  ]);
  if (closed) return { outcome: "ok", text: `Closed tab ${tab.number}.` };
  return { outcome: "error", text: `Tab ${tab.number} is still open: its page asks the user whether to leave.` };
}

async function list(run: Run, room: Room): Promise<Report> {
  const current = await updateThreadTab(run);
  const spellings = savedSpellings(run);
  const all = (await chrome.tabs.query({})).filter(
    ({ url = "" }) => isWeb(url) && !isBlocked(run.progress.settings, url),
  );
  const described = all
    .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))
    .map(async ({ id = -1, url = "", title = "", active }) => {
      const tab = await tabWithId(id);
      const marks = [tab.number === current && "current", isOwn(run, tab) && "yours", active && "in front"]
        .filter(Boolean)
        .join(", ");
      const address = clip(withoutCredentials(withoutPasswords(masked(url, spellings))), 150);
      return `tab ${tab.number} ${quote(clip(masked(title, spellings), 80))} ${address}${marks && ` (${marks})`}`;
    });
  const lines = fitting(await Promise.all(described), less(room, "", SUMMARY_CHARS));
  const count = lines.length < all.length ? `The ${lines.length} last used of ${all.length}` : all.length;
  return { outcome: "ok", text: [`${count} web ${all.length === 1 ? "tab" : "tabs"}.`, ...lines].join("\n") };
}
