import { messageOf } from "../../wasm/embed/rpc";
import { chromiumVersion } from "../chromium";
import { encodePath } from "./policy";
import type { Found, FromShell, Greeting, Level, Stored, ToShell } from "./protocol";
import { type Api, readBlob } from "./workspace";

const firstWaitMilliseconds = 3000;
const longestWaitMilliseconds = 12_000;
const vacancyMilliseconds = 1500;
const returnMilliseconds = 1500;
const mostPaths = 5000;
const mostBytes = 512 << 20;
const mostLines = 200;
const mostLineLength = 2000;
const mostStoredLength = 10 << 20;
/** The first version whose Connection-Allowlist is known to cover every way out. */
const sealingVersion = 152;

export interface Line {
  level: Level;
  text: string;
  count: number;
}

export type RunEvent =
  | Exclude<FromShell, { type: "read" | "log" }>
  | { type: "started"; sealed: boolean; scripts: boolean }
  | { type: "logged" }
  | { type: "failed"; reason: string };

export interface RunOptions {
  api: Api;
  thread: string;
  /** The URL that stands for the workspace's root. It carries the frame's policy. */
  base: string;
  path: string;
  /** The page's query and fragment. */
  tail?: string;
  unseen?: boolean;
  /** What the user allowed. It holds for one version of the workspace, so no file of another is handed over. */
  leave?: { version: string; unsealed: boolean } | undefined;
  stored?: Stored | undefined;
  scroll?: number;
  on(event: RunEvent): void;
}

/** One load of one page in a sealed frame. Put `frame` into the document to start it. */
export class PreviewRun {
  // With a sandbox attribute, the service worker would be skipped.
  readonly frame = document.createElement("iframe");
  readonly lines: Line[] = [];
  /** The digest of each path that the page asked for, and "" where there was no file. */
  readonly asked = new Map<string, string>();
  /** How many lines of the console were left out. */
  dropped = 0;

  readonly #options: RunOptions;
  readonly #ended = new AbortController();
  readonly #contents = new Map<string, Promise<Blob>>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #port: MessagePort | undefined;
  #reading: Promise<unknown> = Promise.resolve();
  #bytes = 0;

  constructor(options: RunOptions) {
    this.#options = options;
    this.frame.src = options.base + encodePath(options.path) + (options.tail ?? "");
    this.#awaitGreeting(firstWaitMilliseconds);
    addEventListener("message", (event) => this.#greeted(event), { signal: this.#ended.signal });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#ended.abort();
    this.#port?.close();
    this.frame.remove();
  }

  /** A document's frames share a process. One that an earlier page has left in a loop ends once it has no frame. */
  #awaitGreeting(wait: number): void {
    this.#timer = setTimeout(() => {
      const parent = this.frame.parentNode;
      this.frame.remove();
      this.#timer = setTimeout(() => {
        if (wait >= longestWaitMilliseconds) {
          this.#options.on({ type: "failed", reason: "The preview did not start. Try again." });
        } else {
          parent?.append(this.frame);
          this.#awaitGreeting(2 * wait);
        }
      }, vacancyMilliseconds);
    }, wait);
  }

  #greeted({ source, data, ports: [port] }: MessageEvent<Greeting>): void {
    if (source !== this.frame.contentWindow || !port) return;
    clearTimeout(this.#timer);
    if (this.#port) {
      // The frame has loaded again, or the page says so. Either way only a new frame can be trusted.
      this.#options.on({ type: "open", path: this.#options.path, tail: this.#options.tail ?? "" });
      return;
    }
    this.#port = port;
    port.onmessage = (event) => this.#hear(event.data);
    const { base, leave, unseen = false, scroll = 0, stored, on } = this.#options;
    const sealed = data.sealed && chromiumVersion >= sealingVersion;
    const scripts = sealed || leave?.unsealed === true;
    const empty = { localStorage: {}, sessionStorage: {}, cookie: {} };
    this.#post({ type: "start", base, scripts, unseen, scroll, stored: stored ?? empty });
    on({ type: "started", sealed, scripts });
  }

  #post(message: ToShell): void {
    this.#port?.postMessage(message);
  }

  #hear(message: FromShell): void {
    if (!isSound(message)) return;
    if (message.type === "log") {
      this.#log(message.level, message.text);
    } else if (message.type === "left") {
      // A frame that is moved in its document leaves too, but comes back.
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#options.on(message), returnMilliseconds);
    } else if (message.type === "read") {
      // One at a time, so that a page cannot crowd out the engine's other callers.
      this.#reading = this.#reading
        .then(() => this.#find(message.paths))
        .catch((error) => void this.#log("error", messageOf(error)))
        .then((found) => this.#post({ type: "file", id: message.id, found }));
    } else {
      this.#options.on(message);
    }
  }

  async #find(paths: string[]): Promise<Found | undefined> {
    if (this.#ended.signal.aborted) return undefined;
    if (this.asked.size >= mostPaths) throw new Error(`A preview can ask for ${mostPaths} files at most.`);
    const { api, thread, leave } = this.#options;
    const { files, version } = await api.call("files.stat", { thread, paths });
    if (leave && leave.version !== version)
      throw new Error("The files have changed since this page was allowed to run.");
    for (const path of paths) {
      if (!this.asked.has(path)) this.asked.set(path, files.find((file) => file.path === path)?.digest ?? "");
    }
    const [file] = files;
    if (!file) return undefined;
    let content = this.#contents.get(file.digest);
    if (!content) {
      this.#bytes += file.size;
      if (this.#bytes > mostBytes) throw new Error(`A preview can load ${mostBytes >> 20} MiB at most.`);
      content = readBlob(api, thread, file);
      this.#contents.set(file.digest, content);
    }
    return { path: file.path, content: await content };
  }

  #log(level: Level, whole: string): void {
    const text = whole.slice(0, mostLineLength).toWellFormed();
    const same = this.lines.find((line) => line.level === level && line.text === text);
    // Errors have room of their own, which chatter cannot use up.
    const alike = this.lines.filter((line) => (line.level === "error") === (level === "error"));
    if (same) same.count++;
    else if (alike.length < mostLines / 2) this.lines.push({ level, text, count: 1 });
    else this.dropped++;
    if (!same && alike.length < mostLines / 2) this.#options.on({ type: "logged" });
  }
}

const isText = (value: unknown, most = 8192) => typeof value === "string" && value.length <= most;

function isSound(message: FromShell | null): boolean {
  switch (message?.type) {
    case "read":
      return Array.isArray(message.paths) && message.paths.length <= 64 && message.paths.every((path) => isText(path));
    case "log":
      return ["error", "warn", "log"].includes(message.level) && isText(message.text, Infinity);
    case "blocked":
    case "link":
      return isText(message.url);
    case "open":
      return isText(message.path) && isText(message.tail) && /^(?:[?#]|$)/.test(message.tail) && isPlain(message.path);
    case "download":
      return isText(message.name, 255) && message.content instanceof Blob;
    case "stored":
      return isStored(message.stored);
    case "scroll":
      return Number.isFinite(message.top);
    case "text":
      return isText(message.title, Infinity) && isText(message.text, Infinity);
    default:
      return message?.type === "shown" || message?.type === "left";
  }
}

/** A path becomes part of the frame's URL, where ".." would lead out of its policy. */
function isPlain(path: string): boolean {
  return path.isWellFormed() && path.split("/").every((name) => !["", ".", ".."].includes(name));
}

function isStored(stored: Stored | undefined): boolean {
  const areas = [stored?.localStorage, stored?.sessionStorage, stored?.cookie];
  const texts = areas.flatMap((area) => Object.entries(area ?? {}).flat());
  return (
    areas.every(Boolean) && texts.every((text) => typeof text === "string") && texts.join("").length <= mostStoredLength
  );
}
