// Files into the page, and out of it.
import { bytesOf } from "../../../wasm/embed/blob";
import { objectionTo } from "../accept";
import { type FileData, Refusal } from "../protocol";
import { resetPulse } from "../pulse";
import { mention } from "../refs";
import { stakesOfClick } from "../stakes";
import { enabled, type Target, targetOf } from "../target";
import { announceChange } from "./announce";

const CATCH_MS = 30_000;

export function inspectUpload({
  id,
  files,
}: {
  id: number;
  files: Omit<FileData, "data">[];
}): Target & { input: boolean } {
  const item = enabled(id);
  const { element } = item;
  const input = element instanceof HTMLInputElement && element.type === "file";
  const objection = input && objectionTo(files, element.multiple, element.accept);
  if (objection) throw new Refusal(`${mention(item)} ${objection}.`);
  // Anything else has to be clicked, and a button that does more than open a chooser must be asked about as such.
  const { risk } = input ? {} : stakesOfClick(item);
  return { ...targetOf(item, { risk: risk === "buy" || risk === "delete" ? risk : "upload" }), input };
}

function transferOf(files: FileData[]): DataTransfer {
  const transfer = new DataTransfer();
  for (const { name, type, data } of files) transfer.items.add(new File([Uint8Array.fromBase64(data)], name, { type }));
  return transfer;
}

export function giveFiles({ id, files }: { id: number; files: FileData[] }): void {
  const input = enabled(id).element as HTMLInputElement;
  resetPulse();
  input.files = transferOf(files).files;
  announceChange(input);
}

/** Tells whether the element took the files. */
export function dropFiles({ id, files }: { id: number; files: FileData[] }): boolean {
  const { element } = enabled(id);
  const options = { bubbles: true, cancelable: true, composed: true, dataTransfer: transferOf(files) };
  const taken = (type: string) => !element.dispatchEvent(new DragEvent(type, options));
  taken("dragenter");
  if (taken("dragover")) return taken("drop");
  taken("dragleave");
  return false;
}

/** A download that the page began: its address, or the file itself if only the page can read that. */
export type Caught = { name: string; url: string } | FileData | { tooLarge: true };

let caught: Promise<Caught> | undefined;
let catching = new AbortController();

/**
 * Keeps the next download by a link or a script from the user's downloads folder.
 * After a dialog it `resumes`, since the page goes on before it hears of this.
 */
export function catchDownload({ mostBytes, resumes }: { mostBytes: number; resumes: boolean }): void {
  stopCatching();
  if (!resumes) caught = undefined;
  const take = (event: NavigateEvent) => {
    const { downloadRequest: name, destination } = event;
    if (name === null || caught) return;
    event.preventDefault();
    const { url } = destination;
    // The fetch must start now, as a script revokes its blob at once.
    caught = /^https?:/.test(url) ? Promise.resolve({ name, url }) : readBlob({ url, name, mostBytes });
  };
  const signal = AbortSignal.any([catching.signal, AbortSignal.timeout(CATCH_MS)]);
  navigation.addEventListener("navigate", take, { signal });
  addEventListener("submit", keepInThisTab, { capture: true, signal });
}

/** The answer to a posted form cannot be asked for again, and only in this tab can it be taken as it comes. */
function keepInThisTab({ target: form, submitter }: SubmitEvent): void {
  if (!(form instanceof HTMLFormElement)) return;
  const [holder, name] = submitter?.hasAttribute("formtarget") ? [submitter, "formtarget"] : [form, "target"];
  const method = submitter?.getAttribute("formmethod") ?? form.getAttribute("method");
  if (holder.getAttribute(name) !== "_blank" || method?.toLowerCase() !== "post") return;
  holder.setAttribute(name, "_self");
  setTimeout(() => holder.setAttribute(name, "_blank"));
}

/** A file that the page has made, and that only its own origin can read. */
export async function readBlob(blobAt: { url: string; name?: string; mostBytes: number }): Promise<Caught> {
  const { url, name = "", mostBytes } = blobAt;
  const blob = await (await fetch(url)).blob();
  return blob.size > mostBytes ? { tooLarge: true } : { name, type: blob.type, data: (await bytesOf(blob)).toBase64() };
}

export const caughtDownload = (): Promise<Caught> | undefined => caught;

export function stopCatching(): void {
  catching.abort();
  catching = new AbortController();
}
