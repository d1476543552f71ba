// Talks to the page script, which lives in the isolated world of a tab's top frame.
import type { Page } from "../../../wasm/embed/api.gen";
import type { operations } from "../../page/operations";
import { ENTRY, type Entry, type Reply } from "../../page/protocol";
import { failure, Halt, type Run } from "./call";
import { withRefs } from "./refs";
import { isWeb, notWeb, stateOf, type Tab } from "./tabs";

const ANSWER_MS = 12_000;
const AFTER_COMMIT_MS = 300;
const TRIES = 4;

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

export class ErrorPage extends Declined {
  constructor(tab: Tab) {
    super(`Tab ${tab.number} shows the browser's error page. Load a page with page_open.`);
  }
}

export class PageScript {
  /** As of the last answer. */
  page: Page = { url: "" };

  /** With no `document`, it speaks to whichever one the tab shows. */
  constructor(
    private readonly run: Run,
    readonly tab: Tab,
    readonly document?: string,
  ) {}

  async ask<Name extends keyof Operations>(name: Name, ...[args]: Args<Name>): Promise<Value<Name>> {
    const raw = await this.#send(name, args ?? null);
    const { document, ids, url } = JSON.parse(raw) as Reply<unknown>;
    if (this.document && document !== this.document) throw new DocumentGone(this.tab);
    if (!isWeb(url)) throw notWeb(this.tab);
    const reply = JSON.parse(await withRefs(raw, this.tab, document, ids)) as Reply<Value<Name>>;
    this.page = { url, title: reply.title };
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
  tell(name: keyof Operations): void {
    invoke(this.tab.id, name, null, this.document ?? null).catch(() => {});
  }

  async #send(name: string, args: unknown): Promise<string> {
    const tabId = this.tab.id;
    let refusal: unknown;
    for (let tries = 0; tries < TRIES; tries++) {
      try {
        const raw = await this.#answered(() => invoke(tabId, name, args, this.document ?? null));
        if (raw) return raw;
        if (this.document) break;
        await this.#answered(() =>
          chrome.scripting.executeScript({ target: { tabId }, files: ["page.js"], injectImmediately: true }),
        );
      } catch (error) {
        if (error instanceof Halt) throw error;
        refusal = error;
        if (this.document) break;
        if (/error page/.test(String(error))) throw new ErrorPage(this.tab);
        if (!isWeb((await stateOf(this.tab)).url)) throw notWeb(this.tab);
        await this.run.sleep(50);
      }
    }
    if (this.document) throw new DocumentGone(this.tab);
    throw failure(`Tab ${this.tab.number} cannot be read (${refusal ?? "it keeps going to other pages"}).`);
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
      if (tabId === this.tab.id && frameId === 0) timers.push(setTimeout(silence.resolve, AFTER_COMMIT_MS));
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

/** Gives nothing if the page script is not there. */
async function invoke(tabId: number, name: string, args: unknown, document: string | null) {
  const [injection] = await chrome.scripting.executeScript({
    target: { tabId },
    injectImmediately: true,
    func: (key: string, name: string, args: string, document: string) =>
      (globalThis as unknown as Record<symbol, Entry | undefined>)[Symbol.for(key)]?.(
        name,
        JSON.parse(args),
        document || null,
      ),
    args: [ENTRY, name, JSON.stringify(args), document ?? ""],
  });
  return injection?.result;
}
