// What a thread and its tasks may open or act on without a question, for this run of the browser.
import { rootOf } from "../../task-ids";
import type { Run } from "./call";
import { decoded, isNamed, isPrivate } from "./sites";
import { Stored, withNewest } from "./stored";

const THREADS_KEPT = 20;
const LINKS_KEPT = 1500;
const LONGEST_LINK = 2000;
const LINK_CHARS_KEPT = 150_000;
const HOSTS_KEPT = 3000;
const KEYS_KEPT = 300;

interface Known {
  /** The user has allowed these. */
  origins: string[];
  /** Pages and searches gave these. */
  links: string[];
  /** The model wrote these. */
  hosts: string[];
  keys: string;
}

const threads = new Stored<string[]>("session", "pages.known", []);
const memories = new Map<string, Stored<Known>>();

async function memoryOf({ call }: Run): Promise<Stored<Known>> {
  const thread = rootOf(call.thread);
  await threads.update(async (list) => {
    if (list.at(-1) === thread) return list;
    const kept = withNewest(list, thread, THREADS_KEPT, (old) => old === thread);
    for (const old of list.filter((name) => !kept.includes(name))) {
      memories.delete(old);
      await chrome.storage.session.remove(`pages.known.${old}`);
    }
    return kept;
  });
  const memory =
    memories.get(thread) ??
    new Stored<Known>("session", `pages.known.${thread}`, { origins: [], links: [], hosts: [], keys: "" });
  memories.set(thread, memory);
  return memory;
}

export async function isKnown(run: Run, origin: string): Promise<boolean> {
  if (run.call.sites?.some((site) => isNamed(site, origin))) return true;
  if (run.progress.settings?.grants?.some((grant) => grant.origin === origin)) return true;
  return (await (await memoryOf(run)).get()).origins.includes(origin);
}

export async function noteAllowed(run: Run, allowed: string[]): Promise<void> {
  await (await memoryOf(run)).update((known) => ({ ...known, origins: [...new Set([...known.origins, ...allowed])] }));
}

export async function noteLinks(run: Run, shown: string[]): Promise<void> {
  await (await memoryOf(run)).update((known) => {
    const links = [...new Set([...known.links, ...shown.filter((link) => link.length <= LONGEST_LINK)])].slice(
      -LINKS_KEPT,
    );
    for (let size = links.join("").length; size > LINK_CHARS_KEPT; ) size -= links.shift()?.length ?? size;
    return { ...known, links };
  });
}

export async function noteWritten(run: Run, text: string): Promise<void> {
  const written = hostsIn(text);
  if (written.length === 0) return;
  await (await memoryOf(run)).update((known) => ({
    ...known,
    hosts: [...new Set([...known.hosts, ...written])].slice(-HOSTS_KEPT),
  }));
}

/** Keys spell a text one letter at a time. */
export async function noteKey(run: Run, letter: string): Promise<void> {
  const { keys } = await (await memoryOf(run)).update((known) => ({
    ...known,
    keys: (known.keys + letter).slice(-KEYS_KEPT),
  }));
  await noteWritten(run, keys);
}

function hostsIn(text: string): string[] {
  const words = decoded(text)
    .normalize("NFKC")
    .replaceAll("。", ".")
    .split(/[^\p{L}\p{N}.-]+/u);
  return words
    .filter((word) => word.length < 256 && /.\.\p{L}/u.test(word))
    .flatMap((word) => URL.parse(`http://${word}`)?.hostname ?? []);
}

export async function wasGiven(run: Run, address: string): Promise<boolean> {
  return (await (await memoryOf(run)).get()).links.includes(address) && (await isPagesOwn(run, address));
}

/** Whether a page's link is free to follow. One to a host that the model wrote may be made of its text. */
export async function isPagesOwn(run: Run, address: string): Promise<boolean> {
  const { hostname } = new URL(address);
  const { hosts } = await (await memoryOf(run)).get();
  return !isPrivate(address) && !hosts.some((written) => written.includes(hostname.replace(/^www\./, "")));
}
