// Talks to the page script, which lives in the isolated world of each frame that has been read.
import type { Page } from "../../../wasm/embed/api.gen";
import type { operations } from "../../page/operations";
import type { Password, Reply, Request } from "../../page/protocol";
import { failure, Halt, type Run } from "./call";
import { noteLinks } from "./known";
import { withRefs } from "./refs";
import { Blocked, isBlocked, originOf } from "./sites";
import { isWeb, notWeb, stateOf, type Tab } from "./tabs";

const ANSWER_MS = 12_000;
const AFTER_COMMIT_MS = 300;
const TRIES = 4;
const FILES = globalThis.polyfilled ? ["polyfills.js", "page.js"] : ["page.js"];

type Operations = typeof operations;
type Args<Name extends keyof Operations> = Parameters<Operations[Name]>;
type Value<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>;

/** The page script declined, so it is certain what happened. */
export class Declined extends Halt {
  constructor(text: string) {
    super({ outcome: "error", text });
  }
}

export class DocumentGone extends Declined {
  constructor(tab: Tab) {
    super(`Tab ${tab.number} has reloaded or gone to another page, so its old refs are void. Read the page again.`);
  }
}

class ErrorPage extends Declined {
  constructor(tab: Tab) {
    super(`Tab ${tab.number} shows the browser's error page. Load a page with page_open.`);
  }
}

export class PageScript {
  /** As of the last answer. */
  page: Page = { url: "" };
  origin = "null";
  answeredBy = "";

  /** With no `document`, it speaks to whichever one the frame shows. */
  constructor(
    readonly run: Run,
    readonly tab: Tab,
    readonly frame = 0,
    readonly document?: string,
  ) {}

  /** The same document for good, as a part of `run`. */
  pinned(run = this.run): PageScript {
    const { page, origin, answeredBy } = this;
    return Object.assign(new PageScript(run, this.tab, this.frame, this.document ?? (answeredBy || undefined)), {
      page,
      origin,
      answeredBy,
    });
  }

  async ask<Name extends keyof Operations>(operation: Name, ...[args]: Args<Name>): Promise<Value<Name>> {
    const raw = await this.#send({ operation, args: args ?? null, meantFor: this.document });
    let reply = JSON.parse(raw) as Reply<Value<Name>>;
    const { document, ids, url, origin, title, links } = reply;
    if (this.document && document !== this.document) throw new DocumentGone(this.tab);
    if (this.frame === 0 && !isWeb(url)) throw notWeb(this.tab);
    if ([url, origin].some((address) => isBlocked(this.run.progress.settings, address))) throw new Blocked();
    const marked = await withRefs(raw, { tab: this.tab.number, frame: this.frame, document }, ids);
    if (marked !== raw) reply = JSON.parse(marked);
    // Later calls wait their turn behind this one, so nothing has to wait for it here.
    if (links.length > 0) noteLinks(this.run, links).catch(console.warn);
    // A sandbox hides a document's origin from scripts, but its requests still go there.
    [this.page, this.origin, this.answeredBy] = [{ url, title }, origin === "null" ? originOf(url) : origin, document];
    if (reply.refusal !== undefined) throw new Declined(reply.refusal);
    return reply.value as Value<Name>;
  }

  /** Like ask, but gives undefined if the document has gone. */
  async askIfThere<Name extends keyof Operations>(name: Name, ...args: Args<Name>): Promise<Value<Name> | undefined> {
    try {
      return await this.ask(name, ...args);
    } catch (error) {
      if (error instanceof DocumentGone) return undefined;
      throw error;
    }
  }

  /** Tells the page without waiting, even after the call has ended. */
  tell(operation: keyof Operations): void {
    tell({ tabId: this.tab.id, frameId: this.frame }, operation, this.document);
  }

  async #send(request: Request): Promise<string> {
    const target = { tabId: this.tab.id, frameIds: [this.frame] };
    let refusal: unknown;
    for (let tries = 0; tries < TRIES; tries++) {
      try {
        const raw = await this.#answered(() => this.#deliver(request));
        if (raw) return raw;
        if (this.document) break;
        await this.#answered(() => chrome.scripting.executeScript({ target, files: FILES, injectImmediately: true }));
      } catch (error) {
        if (error instanceof Halt) throw error;
        refusal = error;
        if (this.document || this.frame !== 0) break;
        if (/error page/.test(String(error))) throw new ErrorPage(this.tab);
        if (!isWeb((await stateOf(this.tab)).url)) throw notWeb(this.tab);
        await this.run.sleep(50);
      }
    }
    await stateOf(this.tab);
    if (this.document || this.frame !== 0) throw new DocumentGone(this.tab);
    throw failure(`Tab ${this.tab.number} cannot be read (${refusal ?? "it keeps going to other pages"}).`);
  }

  /** Gives nothing if the page script is not there, or goes away before it answers. */
  async #deliver(request: Request): Promise<string | undefined> {
    const frame = { tabId: this.tab.id, frameId: this.frame };
    // The browser, and not the page, says whose document this is. The passwords go to that document alone.
    const shown = this.run.passwords.length > 0 ? await chrome.webNavigation.getFrame(frame) : undefined;
    const passwords = this.run.passwords
      .filter(({ origin }) => shown && origin === originOf(shown.url))
      .map(({ name, value }): Password => {
        if (value !== undefined) return { name, value };
        throw failure(
          "This site has a saved password, which Bobbin cannot keep out of what it reads while the vault is locked. Ask the user to unlock it.",
        );
      });
    const to = shown ? { documentId: shown.documentId } : { frameId: this.frame };
    return chrome.tabs.sendMessage<Request, string>(this.tab.id, { ...request, passwords }, to).catch(() => undefined);
  }

  /** A document that is left may be frozen for Back, and then never answers. */
  async #answered<T>(request: () => Promise<T>): Promise<T | undefined> {
    const silence = Promise.withResolvers<undefined>();
    const timers = [
      setTimeout(() => {
        silence.reject(
          failure(`Tab ${this.tab.number} does not respond: it is busy, or shows a dialog that the user must close.`),
        );
      }, ANSWER_MS),
    ];
    const onCommitted = ({ tabId, frameId }: { tabId: number; frameId: number }) => {
      if (tabId !== this.tab.id || (frameId !== 0 && frameId !== this.frame)) return;
      timers.push(setTimeout(silence.resolve, AFTER_COMMIT_MS));
    };
    chrome.webNavigation.onCommitted.addListener(onCommitted);
    try {
      return await this.run.step(() => Promise.race([request(), silence.promise]));
    } finally {
      chrome.webNavigation.onCommitted.removeListener(onCommitted);
      for (const timer of timers) clearTimeout(timer);
    }
  }
}

export function tell(
  { tabId, frameId }: { tabId: number; frameId: number },
  operation: keyof Operations,
  meantFor?: string,
): void {
  chrome.tabs.sendMessage<Request>(tabId, { operation, args: null, meantFor }, { frameId }).catch(() => {});
}
