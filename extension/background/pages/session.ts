// One tab's connection to chrome.debugger, with those of its cross-site frames.
import type { Protocol } from "devtools-protocol";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping";
import { chromiumVersion } from "../../chromium";
import { clip, quote } from "../../page/text";
import { failure, type Run } from "./call";
import { logOf } from "./log";
import type { PageScript } from "./script";
import type { Wanted } from "./steps/download";

/** From this version on, chrome.debugger can speak to a tab's cross-site frames. */
export const FRAMES_SINCE = 125;
export const reachesFrames = !(chromiumVersion < FRAMES_SINCE);

const NOTES_KEPT = 3;
const AWAITED_REQUESTS = new Set(["XHR", "Fetch", "Script", "Document"]);

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
type Params<Name extends keyof Commands> = Commands[Name]["paramsType"][0];
type Result<Name extends keyof Commands> = Promise<Commands[Name]["returnType"]>;

/** An event, and the frame's session that it came from, if not the tab's own. */
export type Heard = {
  [Name in keyof Events]: { method: Name; params: Events[Name][0]; from: string | undefined };
}[keyof Events];

export interface Dialog {
  /** No two dialogs have the same. */
  id: string;
  type: Protocol.Page.DialogType;
  message: string;
  url: string;
  /** What a prompt offers as its answer. */
  suggested?: string | undefined;
  /** The documents of the step that brought it up, and the download that it was after. */
  during?: { script: PageScript; top: PageScript; wanted: Wanted | undefined };
}

/** Ends the waits of an action whose page has stopped at a dialog. */
export class DialogOpened extends Error {
  constructor(readonly dialog: Dialog) {
    super("The page opened a dialog.");
  }
}

export class Session {
  /** The requests that began during this action and are still open. */
  readonly requests = new Set<string>();
  /** How many began during this action. */
  requested = 0;
  /** What the page opened, in sentences. */
  notes: string[] = [];
  /** The alerts that were dismissed, as lines of page text. */
  readonly alerts: string[] = [];
  /** What the page asked for during this action and did not get, as a clause. */
  refusal: string | undefined;
  /** The dialog that is waiting for an answer. */
  dialog: Dialog | undefined;
  /** The last dialog was an alert, which needs none. */
  alerted = false;
  user: Run | undefined;
  /** Hears events first, and takes those for which it returns true. */
  onEvent: ((event: Heard) => boolean) | undefined;
  readonly #frames = new Set<string>();

  constructor(readonly tabId: number) {}

  /** Sends a command for the action in progress. */
  send<Name extends keyof Commands>(name: Name, params?: Params<Name>, to?: string): Result<Name> {
    if (!this.user) throw failure("The action has ended.");
    return this.user.step(() => this.command(name, params, to));
  }

  /** Sends a command whatever has become of the action. */
  command<Name extends keyof Commands>(name: Name, params?: Params<Name>, sessionId?: string): Result<Name> {
    return chrome.debugger.sendCommand(
      // An older browser refuses the key, even with no value.
      { tabId: this.tabId, ...(sessionId && { sessionId }) },
      name,
      params as Record<string, unknown>,
    ) as Result<Name>;
  }

  /** Sends a command to the tab and to each of its frames. A frame may be gone or frozen. */
  async everywhere<Name extends keyof Commands>(name: Name, params?: Params<Name>): Promise<void> {
    for (const frame of this.#frames) this.command(name, params, frame).catch(() => {});
    await this.command(name, params);
  }

  prepare(to?: string): Promise<unknown> {
    return Promise.all([
      this.command("Page.enable", {}, to),
      this.command("Network.enable", { maxTotalBufferSize: 8 << 20, maxResourceBufferSize: 1 << 20 }, to),
      this.command("Log.enable", undefined, to),
      reachesFrames &&
        this.command(
          "Target.setAutoAttach",
          { autoAttach: true, flatten: true, waitForDebuggerOnStart: false, filter: [{ type: "iframe" }] },
          to,
        ),
      // Without it, a tab in the background draws no frames and takes seconds over a mouse move.
      this.command("Emulation.setFocusEmulationEnabled", { enabled: true }, to),
    ]);
  }

  hear(event: Heard): void {
    if (this.onEvent?.(event)) return;
    logOf(this.tabId).hear(event, this);
    switch (event.method) {
      case "Target.attachedToTarget":
        this.#frames.add(event.params.sessionId);
        this.prepare(event.params.sessionId).catch(() => {});
        return;
      case "Target.detachedFromTarget":
        this.#frames.delete(event.params.sessionId);
        return;
      case "Network.requestWillBeSent":
        if (!AWAITED_REQUESTS.has(event.params.type ?? "")) return;
        this.requested++;
        this.requests.add(event.params.requestId);
        return;
      case "Network.loadingFinished":
      case "Network.loadingFailed":
        this.requests.delete(event.params.requestId);
        return;
      case "Network.responseReceived": {
        // A response whose body the page never reads does not finish.
        const { requestId, response } = event.params;
        const endless = response.status === 204 || response.mimeType === "text/event-stream";
        setTimeout(() => this.requests.delete(requestId), endless ? 0 : 500);
        return;
      }
      case "Page.javascriptDialogOpening":
        this.#hearDialog(event.params);
        return;
      case "Page.javascriptDialogClosed":
        this.dialog = undefined;
        return;
      case "Page.fileChooserOpened":
        this.refusal ??= 'the page asked for a file and got none. Use the step "upload" on it';
        return;
      case "Page.downloadWillBegin":
        this.#note(
          'The page started a download to the user\'s own folder. The step "download" saves one in the workspace.',
        );
        return;
      default:
    }
  }

  #hearDialog({ type, message, url, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent): void {
    const words = type === "beforeunload" ? "Leave this page? Changes may not be saved." : clip(message, 300);
    this.alerted = type === "alert" && this.user !== undefined;
    if (this.alerted) {
      if (this.alerts.length < NOTES_KEPT) this.alerts.push(`alert ${quote(words)}`);
      this.command("Page.handleJavaScriptDialog", { accept: true }).catch(() => {});
      return;
    }
    this.dialog = { id: crypto.randomUUID(), type, message: words, url, suggested: defaultPrompt };
    this.user?.end(new DialogOpened(this.dialog));
  }

  #note(sentence: string): void {
    if (this.notes.length < NOTES_KEPT) this.notes.push(sentence);
  }
}
