// Says what an action changed: elements, the address, new tabs, dialogs.
import type { Page } from "../../../wasm/embed/api.gen";
import type { Room } from "../../page/protocol";
import { clip } from "../../page/text";
import type { Report, Run } from "./call";
import type { Session } from "./debugger";
import { loadFailure, type Navigations } from "./navigation";
import { heading, less, readPage } from "./read";
import { Declined, PageScript } from "./script";
import type { StepResult } from "./steps/step";
import { isWeb, numberOf, stateOf } from "./tabs";

const TABS_NAMED = 3;
/** Enough for the line that says how many changes were left out. */
const FOOTER_CHARS = 70;

interface Scene {
  run: Run;
  script: PageScript;
  session: Session;
  navigations: Navigations;
  before: Page;
  /** The tab that was in front before the action. */
  front: chrome.tabs.Tab | undefined;
  /** No load is still under way. */
  loaded: boolean;
  room: Room;
}

export async function describeAftermath(scene: Scene, result: StepResult): Promise<Report> {
  const { run, script, session, navigations, before, loaded } = scene;
  const { done } = result;
  const fault = session.refusal ?? result.fault;
  const load = navigations.of(script.tab.id);
  const notes = [...session.notes.splice(0), ...(await newTabs(scene))];
  if (!loaded) notes.push("The tab is still loading.");
  const report = (problem: string | undefined, body: string, page: Page): Report => ({
    outcome: problem ? "error" : "ok",
    text: [[problem ? `${done}, but ${problem}.` : `${done}.`, ...notes].join(" "), body].filter(Boolean).join("\n"),
    page,
  });
  const room = less(scene.room, [done, fault, ...notes].join(" "), FOOTER_CHARS);
  if (load.error) return report(fault || loadFailure(load.error), "", before);

  const changes = await script.askIfThere("describeChanges", { room: less(room, heading(before)) });
  if (changes !== undefined) {
    const moved = script.page.url !== before.url || script.page.title !== before.title;
    if (!changes && !moved && !fault && notes.length === 0) notes.push("Nothing visible has changed so far.");
    return report(fault, [moved && `~ ${heading(script.page)}`, changes].filter(Boolean).join("\n"), script.page);
  }

  notes.push("A new page loaded, so the old refs are void.");
  if (!isWeb((await stateOf(script.tab)).url)) return report(fault, "", before);
  const next = new PageScript(run, script.tab);
  try {
    const status = await next.ask("httpStatus");
    const { summary, body } = await readPage(next, { view: "outline", room: less(room, "", FOOTER_CHARS) });
    notes.push(summary);
    return report(fault || (status >= 400 ? `the server answered with HTTP status ${status}` : ""), body, next.page);
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
    notes.push(error.message);
    return report(fault, "", before);
  }
}

async function newTabs({ run, script, navigations, front }: Scene): Promise<string[]> {
  const { opened } = navigations.of(script.tab.id);
  // The browser brings a tab that a page opens to the front.
  if (opened.length > 0 && front?.id !== undefined)
    await chrome.tabs.update(front.id, { active: true }).catch(() => {});
  const notes: string[] = [];
  for (const { id, url } of opened.slice(0, TABS_NAMED)) {
    const number = await numberOf(id, run.call.thread);
    notes.push(`It opened a new tab, ${number}, at ${clip(url, 200)} (page_read with tab=${number} shows it).`);
  }
  return notes;
}
