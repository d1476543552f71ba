// Tells when the page has come to rest.

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
const EVENTS = ["input", "change", "scroll", "toggle", "hashchange", "popstate", "submit"];
const NAVIGATION = ["navigate", "navigatesuccess", "navigateerror"];
/** Frees the page of the observer if the service worker never comes back. */
const WATCH_MS = 30_000;
const WRITTEN_KEPT = 100;

let stirs = 0;
let expiry: ReturnType<typeof setTimeout> | undefined;
const written = new Set<Element>();
/** A form's load begins only in a later task. */
let submitted: SubmitEvent | undefined;
const stir = (event?: Event) => {
  stirs++;
  if (event instanceof SubmitEvent && (event.target as Element).matches("form:not([target], [method=dialog])"))
    submitted = event;
};
/** The page's last wish to go elsewhere. The service worker hears of it only a moment later. */
let leaving: NavigateEvent | undefined;
const noteLeaving = (event: Event) => {
  submitted = undefined;
  leaving =
    event instanceof NavigateEvent && !event.destination.sameDocument && event.downloadRequest === null
      ? event
      : undefined;
};

const observer = new MutationObserver((records) => {
  stir();
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "characterData" ? [target] : addedNodes) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && written.size < WRITTEN_KEPT) written.add(element);
    }
  }
});

export function watch(root: Node): void {
  observer.observe(root, EVERYTHING);
  if (root !== document) return;
  for (const type of EVENTS) addEventListener(type, stir, { capture: true, passive: true });
  for (const type of NAVIGATION) navigation.addEventListener(type, noteLeaving);
  clearTimeout(expiry);
  expiry = setTimeout(stopWatching, WATCH_MS);
}

export function stopWatching(): void {
  observer.disconnect();
  written.clear();
  leaving = submitted = undefined;
  for (const type of NAVIGATION) navigation.removeEventListener(type, noteLeaving);
  for (const type of EVENTS) removeEventListener(type, stir, { capture: true });
}

/** Counts from now, since what came before is no answer to the input that follows. */
export function resetPulse(): void {
  stirs = 0;
}

/** The elements that were added or got new text since the last call. */
export function takeWritten(): Element[] {
  const elements = [...written];
  written.clear();
  return elements;
}

export interface Pulse {
  /** Rises whenever the page changes. */
  stirs: number;
  /** The page says that more is coming. */
  busy: boolean;
  /** It has scripts, and nothing to show yet. */
  blank: boolean;
}

// A colour that fades changes nothing that is read.
const COSMETIC = /color|shadow|outline|background|text-decoration|fill|stroke/;

export function pulse(): Pulse {
  watch(document);
  const animating = document
    .getAnimations()
    .filter((animation) => !(animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)))
    .some(({ playState, effect }) => playState === "running" && Number(effect?.getComputedTiming().endTime) <= 1000);
  return {
    stirs,
    blank:
      document.scripts.length > 0 &&
      !document.querySelector("frame, body :not(script, noscript, style, div:empty)") &&
      ![...(document.body?.childNodes ?? [])].some((node) => node instanceof Text && node.data.trim()),
    busy:
      leaving !== undefined ||
      submitted?.defaultPrevented === false ||
      animating ||
      document.querySelector('[aria-busy="true"]') !== null,
  };
}
