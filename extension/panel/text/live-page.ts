import { parseArguments } from "./steps";
import type { Entry, Step } from "./timeline";

export interface LivePage {
  path: string;
  /** The entry that it is shown under: the end of the last turn that worked on it. */
  after: Entry;
}

const isPage = (path: string) => /\.html?$/i.test(path);
const isPart = (path: string) => /\.(?:html?|css|m?js|json|svg)$/i.test(path);

/** The page that a thread shows live: the last one previewed, or else the main one of those last written. */
export function livePage(entries: Entry[]): LivePage | undefined {
  let path: string | undefined;
  let after: Entry | undefined;
  /** How good a claim this turn's page has. */
  let rank = 0;
  let worked = false;
  for (const entry of entries) {
    if (entry.message.role === "user") [rank, worked] = [0, false];
    for (const step of entry.steps) {
      const touched = pathOf(step);
      if (!touched) continue;
      worked ||= isPart(touched);
      const claim = claimOf(step.call.name, touched, path);
      if (claim > 0 && (claim > rank || claim === previewed)) [path, rank] = [touched, claim];
    }
    if (worked) after = entry;
  }
  return path && after ? { path, after } : undefined;
}

const previewed = 3;

function claimOf(tool: string, path: string, shown: string | undefined): number {
  if (!isPage(path)) return 0;
  if (tool === "preview") return previewed;
  if (path === shown || /(?:^|\/)index\.html?$/i.test(path)) return 2;
  return tool === "write" || !shown ? 1 : 0;
}

/** A call's arguments can be a whole file, and every event asks again. */
const paths = new WeakMap<object, string>();

function pathOf({ call, state }: Step): string | undefined {
  if (state !== "ok" || !["write", "edit", "preview"].includes(call.name)) return undefined;
  if (!paths.has(call)) {
    const names = String(parseArguments(call.arguments)?.path ?? "")
      .normalize()
      .replace(/^\/workspace\//, "")
      .split(/[\\/]/);
    const kept: string[] = [];
    for (const name of names) {
      if (name === "..") kept.pop();
      else if (name && name !== ".") kept.push(name);
    }
    paths.set(call, kept.join("/"));
  }
  return paths.get(call);
}
