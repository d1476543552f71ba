// Watches a tab while a step works on it, and says what changed: elements, the address, new tabs, dialogs.
import type { Page } from "../../../wasm/embed/api.gen";
import type { Room } from "../../page/protocol";
import { heading, less } from "../../page/room";
import { clip, quote } from "../../page/text";
import type { Report, Run } from "./call";
import { withDebugger } from "./debugger";
import { logOf } from "./log";
import { loadFailure, Navigations } from "./navigation";
import { readPage } from "./read";
import { Declined, PageScript } from "./script";
import { type Dialog, DialogOpened, type Session } from "./session";
import { settle } from "./settle";
import { Blocked, isBlocked } from "./sites";
import type { Wanted } from "./steps/download";
import { adopt, isWeb, stateOf } from "./tabs";

const TABS_NAMED = 3;
/** Enough for the line that says how many changes were left out. */
const FOOTER_CHARS = 70;

export interface StepResult {
  /** What was done, as a sentence with no full stop. */
  done: string;
  /** Why that is not a success, as a clause. */
  fault?: string | undefined;
  /** The fault if the page shows no answer at all. */
  ifUnanswered?: string;
  /** Gives the lines to show in place of the changes. */
  shows?: (room: Room) => Promise<string | undefined>;
  file?: Report["file"];
}

export class Scene {
  /** What has been done so far, in case a dialog stops the step. */
  done: string | undefined;
  /** What the step still has to do after that, if anything. */
  remains: string | undefined;
  /** The download that the step is after. */
  wanted: Wanted | undefined;
  #loaded = true;
  readonly #before: Page;

  private constructor(
    readonly run: Run,
    /** The document that the step works in, and the tab's own, which may be the same. */
    readonly script: PageScript,
    readonly top: PageScript,
    readonly session: Session,
    readonly navigations: Navigations,
    /** The tab that was in front before the action. */
    private readonly front: number | undefined,
  ) {
    this.#before = top.page;
  }

  /** Runs a step with the debugger attached. Both scripts must have answered before. */
  static async play(
    documents: { script: PageScript; top: PageScript },
    room: Room,
    step: (scene: Scene) => Promise<StepResult>,
  ): Promise<Report> {
    const { tab, run: call } = documents.top;
    const [front] = await chrome.tabs.query({ active: true, windowId: (await stateOf(tab)).windowId });
    return withDebugger(call, tab, (session, run) =>
      Navigations.during(async (navigations) => {
        const top = documents.top.pinned(run);
        const scene = new Scene(
          run,
          documents.script.frame === 0 ? top : documents.script.pinned(run),
          top,
          session,
          navigations,
          front?.id,
        );
        // The user's own choosers must open as usual once the step is over.
        const intercept = (enabled: boolean) =>
          session.everywhere("Page.setInterceptFileChooserDialog", { enabled }).catch(() => {});
        void intercept(true);
        try {
          return await scene.#describe(await step(scene), room);
        } catch (error) {
          if (error instanceof DialogOpened) return scene.#describeDialog(error.dialog);
          if (!(error instanceof Blocked && scene.done)) throw error;
          return { outcome: "error", text: `${scene.done}, but that led to a site that the user has blocked.` };
        } finally {
          for (const script of scene.#documents()) script.tell("release");
          void intercept(false);
        }
      }),
    );
  }

  #documents(): PageScript[] {
    return [...new Set([this.script, this.top])];
  }

  /** Notes the page as it is before the step, around the element with this id. */
  async begin(id?: number): Promise<void> {
    const notes = this.#documents().map((script) =>
      script.ask("beginChanges", { id: script === this.script ? id : undefined }),
    );
    for (const password of (await Promise.all(notes)).flat()) logOf(this.top.tab.id).passwords.add(password);
  }

  /** Waits for the page to come to rest. */
  async settle(): Promise<void> {
    this.#loaded = await settle(this.script, this.navigations, this.session);
  }

  #describeDialog(dialog: Dialog): Report {
    const { type, message } = Object.assign(dialog, {
      during: { script: this.script, top: this.top, wanted: this.wanted },
    });
    const asks = `waits at a ${type} dialog. Answer it with the step "dialog".\ndialog ${quote(message)}`;
    const { done, remains } = this;
    const lead = !done
      ? "Nothing was done, because the page"
      : remains
        ? `${done}, but ${remains}, because the page`
        : `${done}. The page now`;
    return { outcome: done && !remains ? "ok" : "error", text: `${lead} ${asks}`, page: this.#before };
  }

  async #describe(result: StepResult, given: Room): Promise<Report> {
    const { session, top } = this;
    const { done, file } = result;
    this.done = done;
    const fault = session.refusal ?? result.fault;
    const notes = [...session.notes.splice(0), ...(await this.#newTabs())];
    const alerts = session.alerts.splice(0);
    if (alerts.length > 0) notes.push("The page showed an alert, which was dismissed.");
    if (!this.#loaded) notes.push("The tab is still loading.");
    const report = (problem: string | undefined, body: string, page: Page): Report => ({
      outcome: problem ? "error" : "ok",
      text: [[problem ? `${done}, but ${problem}.` : `${done}.`, ...notes].join(" "), ...alerts, body]
        .filter(Boolean)
        .join("\n"),
      page,
      file: problem ? undefined : file,
    });
    const room = less(given, [done, fault, ...notes, ...alerts].join(" "), FOOTER_CHARS);
    const { error } = this.navigations.of(top.tab.id);
    if (error) return report(fault || loadFailure(error), "", this.#before);

    const changes = await this.#changes(less(room, heading(this.#before)));
    if (changes !== undefined) {
      const moved = top.page.url !== this.#before.url || top.page.title !== this.#before.title;
      const lines = (await result.shows?.(less(room, heading(top.page)))) || changes;
      const still = !lines && !moved && notes.length === 0;
      if (still && !session.requested && result.ifUnanswered) return report(fault || result.ifUnanswered, "", top.page);
      if (still && !fault && !file) notes.push("Nothing visible has changed so far.");
      return report(fault, [moved && `~ ${heading(top.page)}`, lines].filter(Boolean).join("\n"), top.page);
    }

    const next = new PageScript(this.run, top.tab);
    const stayed = (await top.askIfThere("httpStatus")) !== undefined;
    notes.push(stayed ? "The frame went away or loaded a new page." : "A new page loaded, so the old refs are void.");
    if (!isWeb((await stateOf(top.tab)).url)) return report(fault, "", this.#before);
    try {
      const status = stayed ? 0 : await next.ask("httpStatus");
      const { summary, body } = await readPage(next, { view: "outline", room: less(room, "", FOOTER_CHARS) });
      notes.push(summary);
      return report(fault || (status >= 400 ? `the server answered with HTTP status ${status}` : ""), body, next.page);
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      notes.push(error.message);
      return report(fault, "", this.#before);
    }
  }

  /** Undefined if a document has gone. */
  async #changes(room: Room): Promise<string | undefined> {
    let all = "";
    for (const script of this.#documents()) {
      const changes = await script.askIfThere("describeChanges", { room: less(room, all) });
      if (changes === undefined) return undefined;
      all = [all, changes].filter(Boolean).join("\n");
    }
    return all;
  }

  async #newTabs(): Promise<string[]> {
    const { opened } = this.navigations.of(this.top.tab.id);
    if (opened.length > 0) await this.restoreFront();
    const notes: string[] = [];
    for (const { id, url } of opened.slice(0, TABS_NAMED)) {
      const { number } = await adopt(this.run, id);
      const at = isBlocked(this.run.progress.settings, url) ? "a blocked site" : clip(url, 200);
      notes.push(`It opened a new tab, ${number}, at ${at} (page_read with tab=${number} shows it).`);
    }
    return notes;
  }

  /** The browser brings a tab that a page opens to the front. */
  async restoreFront(): Promise<void> {
    if (this.front !== undefined) await chrome.tabs.update(this.front, { active: true }).catch(() => {});
  }
}
