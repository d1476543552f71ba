// Follows what tabs load and open while a call lasts.
import type { Run } from "./call";
import { Stored, withNewest } from "./stored";
import { stateOf, type Tab } from "./tabs";

const POLL_MS = 15;
/** How long images and adverts may hold up a page whose document is complete. */
const STRAGGLERS_MS = 3000;
/** What is kept of the call's time, to read the page as far as it has come. */
const RESERVE_MS = 6000;

export interface Load {
  started?: boolean;
  /** Where the last load that began was going. */
  url?: string;
  /** A load has begun, and has neither shown a document nor failed. The tab's own status lags behind this. */
  pending?: boolean;
  /** A new document is showing. */
  committed?: boolean;
  parsedAt?: number;
  /** The browser's code, such as net::ERR_CONNECTION_REFUSED. */
  error?: string | undefined;
  /** A load was given up with no page to show. */
  aborted?: boolean;
  /** The tabs that this one opened. */
  opened: { id: number; url: string }[];
}

type Details = { tabId: number; frameId: number; url: string; error?: string };

export class Navigations {
  readonly #loads = new Map<number, Load>();

  /** Runs work while listening. A new tab's events may come before its id is known, so all tabs are heard. */
  static async during<T>(work: (navigations: Navigations) => Promise<T>): Promise<T> {
    const navigations = new Navigations();
    const events = chrome.webNavigation;
    const top = (change: (load: Load, details: Details) => Partial<Load>) => (details: Details) => {
      if (details.frameId === 0)
        Object.assign(navigations.of(details.tabId), change(navigations.of(details.tabId), details));
    };
    const onStart = top((_, { url }) => ({ url, started: true, pending: true, parsedAt: 0 }));
    const onCommit = top(() => ({ committed: true, pending: false, error: undefined }));
    const onParsed = top(() => ({ parsedAt: Date.now() }));
    const onError = top((_, { error }) => ({
      pending: false,
      ...(error === "net::ERR_ABORTED" ? { aborted: true } : { error }),
    }));
    const onOpened = ({ sourceTabId, tabId, url }: { sourceTabId: number; tabId: number; url: string }) => {
      navigations.of(sourceTabId).opened.push({ id: tabId, url });
    };
    events.onBeforeNavigate.addListener(onStart);
    events.onCommitted.addListener(onCommit);
    events.onDOMContentLoaded.addListener(onParsed);
    events.onErrorOccurred.addListener(onError);
    events.onCreatedNavigationTarget.addListener(onOpened);
    try {
      return await work(navigations);
    } finally {
      events.onBeforeNavigate.removeListener(onStart);
      events.onCommitted.removeListener(onCommit);
      events.onDOMContentLoaded.removeListener(onParsed);
      events.onErrorOccurred.removeListener(onError);
      events.onCreatedNavigationTarget.removeListener(onOpened);
    }
  }

  of(tabId: number): Load {
    const load = this.#loads.get(tabId) ?? { opened: [] };
    this.#loads.set(tabId, load);
    return load;
  }

  /** The ids of the tabs whose load has failed with this code. */
  failedWith(error: string): number[] {
    return [...this.#loads].filter(([, load]) => load.error === error).map(([id]) => id);
  }

  /** Waits until the tab has loaded or failed to. False if time ran out first. */
  async finished(run: Run, tab: Tab): Promise<boolean> {
    const load = this.of(tab.id);
    while (Date.now() < run.deadline - RESERVE_MS) {
      const { status, pendingUrl } = await stateOf(tab);
      if (status === "complete" && !pendingUrl && !load.pending) return true;
      if (!pendingUrl && load.parsedAt && Date.now() > load.parsedAt + STRAGGLERS_MS) return true;
      await run.sleep(POLL_MS);
    }
    return false;
  }
}

/** The documents that came in answer to a form. */
export const formAnswers = new Stored<string[]>("session", "pages.formAnswers", []);

export function noteFormAnswers(): void {
  chrome.webNavigation.onCommitted.addListener(({ frameId, transitionType, transitionQualifiers, documentId }) => {
    if (frameId !== 0 || transitionType !== "form_submit" || transitionQualifiers.includes("server_redirect")) return;
    void formAnswers.update((list) => withNewest(list, documentId, 200));
  });
}

const CAUSES: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, "no site has that name"],
  [/CONNECTION_REFUSED/, "nothing answers at that address"],
  [/INTERNET_DISCONNECTED/, "the computer is offline"],
  [/CERT_|SSL_/, "the site's secure connection is not valid"],
  [/HTTP_RESPONSE_CODE_FAILURE/, "the server answered with an HTTP error status and no page"],
  [/TOO_MANY_REDIRECTS/, "the site redirects in a loop"],
];

export function loadFailure(error: string): string {
  const cause = CAUSES.find(([code]) => code.test(error))?.[1];
  return `the page did not load${cause ? `: ${cause}` : ""} (${error})`;
}
