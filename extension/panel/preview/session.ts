import { batch, signal } from "@preact/signals";
import type { FileStats } from "../../../wasm/embed/api.gen";
import { httpsHost, mostHosts } from "../../preview/policy";
import type { Stored } from "../../preview/protocol";
import { type Line, PreviewRun, type RunEvent } from "../../preview/run";
import { watchFiles } from "../files/version";
import { previewBase } from "../host";
import { engine, messageOf } from "../state/engine";
import { type Leave, leaveFor, type Subject, setLeave } from "./leave";

const settleMilliseconds = 150;
const mostLoads = 20;
const loadWindowMilliseconds = 10_000;

interface Place {
  path: string;
  tail: string;
}

export type Offer = Extract<RunEvent, { type: "link" | "download" }>;

/** Each page's stand-in for localStorage, for as long as this panel is open. */
const storage = new Map<string, Stored>();

/** A page on screen: it follows the page's links, and loads it again when its files change. */
export class PreviewSession {
  /** The pages visited, with the one shown last. */
  readonly trail = signal<Place[]>([]);
  readonly loading = signal(true);
  readonly failure = signal<string>();
  readonly missing = signal(false);
  /** False if the browser cannot seal a preview. */
  readonly sealed = signal(true);
  readonly leave = signal<Leave>();
  readonly problems = signal<Line[]>([]);
  /** The HTTPS hosts that the page tried to load from. */
  readonly wanted = signal<string[]>([]);
  readonly offer = signal<Offer>();

  #subject: Subject;
  #stage: HTMLElement | undefined;
  #run: PreviewRun | undefined;
  #scroll = 0;
  #turn = 0;
  #loads: number[] = [];

  constructor(thread: string, path: string) {
    this.#subject = { thread, path, version: "" };
    this.trail.value = [{ path, tail: "" }];
  }

  get subject(): Subject {
    return this.#subject;
  }

  /** Shows the page in an element, until the returned function is called. */
  show(stage: HTMLElement): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const soon = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        void this.#load(false);
      }, settleMilliseconds);
    };
    const unwatch = watchFiles(this.#subject.thread, soon);
    // Another panel has changed a leave.
    addEventListener("storage", soon);
    this.#stage = stage;
    this.reload();
    return () => {
      unwatch();
      removeEventListener("storage", soon);
      clearTimeout(timer);
      this.#turn++;
      this.#stop();
    };
  }

  reload(): void {
    this.#loads = [];
    void this.#load(true);
  }

  back(): void {
    this.trail.value = this.trail.value.slice(0, -1);
    this.#scroll = 0;
    this.reload();
  }

  /** `subject` is the version that the user was asked about. */
  allow(subject: Subject, change: Partial<Pick<Leave, "unsealed" | "hosts">>): void {
    if (subject.version !== this.#subject.version) {
      throw new Error("The files have changed since you were asked. Close this, and look at the page again.");
    }
    const { unsealed = false, hosts = [] } = leaveFor(subject) ?? {};
    setLeave(subject, { unsealed, hosts, ...change });
    this.reload();
  }

  #stop(): void {
    this.#run?.close();
    this.#run = undefined;
  }

  #fail(reason: string): void {
    this.#stop();
    this.failure.value = reason;
    this.loading.value = false;
  }

  async #load(always: boolean): Promise<void> {
    if (always) this.#stop();
    const turn = ++this.#turn;
    const place = this.trail.value.at(-1) as Place;
    const asked = new Map(this.#run?.asked);
    try {
      const stats = await engine.call("files.stat", {
        thread: this.#subject.thread,
        paths: [place.path, ...asked.keys()],
      });
      if (turn !== this.#turn) return;
      this.#subject = { ...this.#subject, version: stats.version };
      const leave = leaveFor(this.#subject);
      const same = JSON.stringify(leave) === JSON.stringify(this.leave.value);
      this.missing.value = stats.files[0]?.path !== place.path;
      if (this.missing.value) this.#fail(`There is no file ${place.path} in this thread now.`);
      else if (!this.#run || !same || differ(asked, stats)) this.#start(place, leave);
    } catch (error) {
      if (turn === this.#turn) this.#fail(messageOf(error));
    }
  }

  #start(place: Place, leave: Leave | undefined): void {
    this.#stop();
    const { thread, path } = this.#subject;
    batch(() => {
      this.leave.value = leave;
      this.loading.value = true;
      this.problems.value = [];
      this.wanted.value = [];
      this.failure.value = this.offer.value = undefined;
    });
    this.#run = new PreviewRun({
      ...place,
      api: engine,
      thread,
      base: previewBase(leave?.hosts ?? []),
      leave,
      stored: storage.get(`${thread}/${path}`),
      scroll: this.#scroll,
      on: (event) => this.#hear(event),
    });
    this.#run.frame.title = `Preview of ${place.path}`;
    this.#stage?.append(this.#run.frame);
  }

  #hear(event: RunEvent): void {
    if (event.type === "started") this.sealed.value = event.sealed;
    else if (event.type === "shown") this.loading.value = false;
    else if (event.type === "logged")
      this.problems.value = this.#run?.lines.filter(({ level }) => level !== "log") ?? [];
    else if (event.type === "scroll") this.#scroll = event.top;
    else if (event.type === "stored") storage.set(`${this.#subject.thread}/${this.#subject.path}`, event.stored);
    else if (event.type === "link" || event.type === "download") this.offer.value = event;
    else if (event.type === "blocked") this.#want(httpsHost(event.url));
    else if (event.type === "open") this.#open(event);
    else if (event.type === "left") this.#fail("The page tried to leave the preview, which is not allowed.");
    else if (event.type === "failed") this.#fail(event.reason);
  }

  #want(host: string | undefined): void {
    const hosts = this.wanted.value;
    if (!host || hosts.includes(host) || this.leave.value?.hosts.includes(host) || hosts.length >= mostHosts) return;
    this.wanted.value = [...hosts, host];
  }

  #open({ path, tail }: Place): void {
    const now = performance.now();
    this.#loads = [...this.#loads.filter((time) => now - time < loadWindowMilliseconds), now];
    if (this.#loads.length > mostLoads) {
      this.#fail("The page keeps reloading, so it was stopped.");
      return;
    }
    const shown = this.trail.value.at(-1);
    if (shown?.path !== path || shown.tail !== tail) {
      this.trail.value = [...this.trail.value.slice(-50), { path, tail }];
      this.#scroll = 0;
    }
    void this.#load(true);
  }
}

function differ(asked: Map<string, string>, { files }: FileStats): boolean {
  const now = new Map(files.map(({ path, digest }) => [path, digest]));
  return [...asked].some(([path, digest]) => (now.get(path) ?? "") !== digest);
}
