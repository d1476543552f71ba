// Trusted input, through chrome.debugger. A tab is attached for an action and let go when idle.
import type { Protocol } from "devtools-protocol";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping";
import { clip, quote } from "../../page/text";
import { failure, Halt, type Run } from "./call";
import type { Tab } from "./tabs";

const IDLE_MS = 3000;
const NOTES_KEPT = 3;
const AWAITED_REQUESTS = new Set(["XHR", "Fetch", "Script"]);

type Commands = ProtocolMapping.Commands;

const sessions = new Map<number, Session>();
let released: Promise<unknown> = Promise.resolve();

export class Session {
  /** The requests that began during this action and are still open. */
  readonly requests = new Set<string>();
  /** What the page opened, in sentences. */
  notes: string[] = [];
  /** What the page asked for during this action and did not get, as a clause. */
  refusal: string | undefined;
  user: Run | undefined;
  idle: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly tabId: number) {}

  /** Sends a command for the action in progress. */
  async send<Name extends keyof Commands>(name: Name, ...[params]: Commands[Name]["paramsType"]): Promise<void> {
    if (!this.user) throw failure("The action has ended.");
    await this.user.step(() =>
      chrome.debugger.sendCommand({ tabId: this.tabId }, name, params as Record<string, unknown>),
    );
  }

  hear(method: string, params: unknown): void {
    if (method === "Network.requestWillBeSent") {
      const { requestId, type } = params as Protocol.Network.RequestWillBeSentEvent;
      if (AWAITED_REQUESTS.has(type ?? "")) this.requests.add(requestId);
    } else if (method === "Network.loadingFinished" || method === "Network.loadingFailed") {
      this.requests.delete((params as Protocol.Network.LoadingFinishedEvent).requestId);
    } else if (method === "Network.responseReceived") {
      // A response whose body the page never reads does not finish.
      const { requestId, response } = params as Protocol.Network.ResponseReceivedEvent;
      if (response.status === 204 || response.mimeType === "text/event-stream") this.requests.delete(requestId);
      else setTimeout(() => this.requests.delete(requestId), 500);
    } else if (method === "Page.javascriptDialogOpening") {
      this.#noteDialog(params as Protocol.Page.JavascriptDialogOpeningEvent);
      chrome.debugger
        .sendCommand({ tabId: this.tabId }, "Page.handleJavaScriptDialog", { accept: false })
        .catch(() => {});
    } else if (method === "Page.fileChooserOpened") {
      this.#refuse("the page asked for a file and got none, as files cannot be uploaded yet");
    } else if (method === "Page.downloadWillBegin") {
      this.#note("The page started a download, which goes to the user's downloads and not to the workspace.");
    }
  }

  #noteDialog({ type, message }: Protocol.Page.JavascriptDialogOpeningEvent): void {
    const words = quote(clip(message, 200));
    if (type === "alert") this.#note(`The page showed the alert ${words}, which was dismissed.`);
    else if (type === "beforeunload") this.#refuse("the page warned of unsaved changes, so it was not left");
    else this.#refuse(`the page asked ${words} in a dialog, and got Cancel. Only the user can accept a dialog`);
  }

  #refuse(clause: string): void {
    if (this.user) this.refusal ??= clause;
    else this.#note(`Before this, ${clause}.`);
  }

  #note(sentence: string): void {
    if (this.notes.length < NOTES_KEPT) this.notes.push(sentence);
  }
}

/** Starts listening, and lets go of the tabs that a stopped service worker left attached. */
export function releaseLeftovers(): void {
  chrome.debugger.onEvent.addListener(({ tabId }, method, params) => sessions.get(tabId ?? -1)?.hear(method, params));
  chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
    const session = sessions.get(tabId);
    sessions.delete(tabId);
    clearTimeout(session?.idle);
    const why =
      reason === "canceled_by_user"
        ? "the user closed the debugging bar"
        : "it was closed, or the debugger was detached";
    session?.user?.end("error", `Bobbin lost control of the tab: ${why}.`);
  });
  released = chrome.debugger.getTargets().then((targets) => {
    return Promise.allSettled(
      targets.map(({ attached, tabId }) => attached && tabId && chrome.debugger.detach({ tabId })),
    );
  });
}

/** Runs work with the debugger attached. The caller holds the tab. */
export async function withDebugger<T>(run: Run, tab: Tab, work: (session: Session) => Promise<T>): Promise<T> {
  const attached = sessions.get(tab.id);
  const session = attached ?? new Session(tab.id);
  clearTimeout(session.idle);
  sessions.set(tab.id, session);
  session.user = run;
  session.requests.clear();
  session.refusal = undefined;
  try {
    if (!attached) await attach(run, tab, session);
    return await work(session);
  } finally {
    session.user = undefined;
    if (sessions.get(tab.id) === session) session.idle = setTimeout(() => detach(tab.id), IDLE_MS);
  }
}

async function attach(run: Run, tab: Tab, session: Session): Promise<void> {
  try {
    await run.step(() => released);
    await run.step(() => {
      const attaching = chrome.debugger.attach({ tabId: tab.id }, "1.3");
      released = attaching.catch(() => {});
      return attaching;
    });
    await Promise.all([
      session.send("Page.enable"),
      session.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      session.send("Page.setInterceptFileChooserDialog", { enabled: true }),
      // Without it, a tab in the background draws no frames and takes seconds over a mouse move.
      session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    ]);
  } catch (error) {
    detach(tab.id);
    throw error instanceof Halt
      ? error
      : failure(`The browser does not let Bobbin control tab ${tab.number} (${error}).`);
  }
}

function detach(tabId: number): void {
  sessions.delete(tabId);
  released = released.then(() => chrome.debugger.detach({ tabId })).catch(() => {});
}
