import { signal } from "@preact/signals";
import { limits } from "../../../wasm/embed/api.gen";
import { bytesOf } from "../../../wasm/embed/blob";
import { readBlob } from "../../preview/workspace";
import { fetchUnsaved, keepUnsaved } from "../files/unsaved";
import { engine, kindOf, messageOf } from "../state/engine";
import { formatBytes } from "../text/format";
import { baseName, folderOf } from "../text/paths";
import { closeTransfer } from "../transfer/download";
import { upload } from "../transfer/upload";
import { TextBuffer } from "./buffer";
import { decode } from "./text-form";

/** What the thread has at the path. The digest of a file that is not there is "". */
interface Version {
  digest: string;
  content?: string;
  readOnly?: boolean;
  /** Why it has no content. */
  lack?: string;
}

/** Smaller files are kept after every key. */
const largeCharacters = 100_000;
const keepMilliseconds = 300;

/** One file in the editor: the version that the thread has, the one that is edited, and the edits. */
export class EditSession {
  readonly buffer: TextBuffer;
  readonly stored = signal<Version>();
  /** The digest of the version that the edits began from. While it is not the stored one, there is a conflict. */
  readonly base = signal<string>();
  readonly dirty = signal(false);
  readonly saving = signal(false);
  readonly error = signal<string>();
  #baseContent: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #showing = false;

  constructor(
    readonly thread: string,
    readonly path: string,
    parent: ShadowRoot,
  ) {
    this.buffer = new TextBuffer(parent, path, () => this.#edited());
    addEventListener("pagehide", this.#leave);
    void this.#inTurn(async () => {
      const unsaved = await fetchUnsaved(thread, path);
      if (!unsaved) return;
      this.#show(unsaved.content, false);
      this.base.value = unsaved.base;
      this.dirty.value = true;
    });
  }

  /** Reads what the thread has now, and shows it unless there are edits. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#refresh());
  }

  /** Saves over the version that was edited, or with `overwrite` over the newer one that the user was shown. */
  save(overwrite = false): Promise<void> {
    const shown = this.stored.peek()?.digest;
    return this.#whileSaving(async () => {
      if (!this.dirty.peek()) return;
      const [content, ifDigest] = [this.buffer.content(), overwrite ? shown : this.base.peek()];
      try {
        const { digest } = await withUpload(content, (transfer) =>
          engine.call("files.write", { thread: this.thread, path: this.path, transfer, ifDigest }),
        );
        this.stored.value = { digest, content };
        this.#rebase(this.stored.value);
      } catch (error) {
        if (kindOf(error) !== "conflict") throw error;
        await this.#refresh();
      }
    });
  }

  /** Saves the edits under another name, and shows the thread's version here. */
  saveCopy(saved: (path: string) => void): Promise<void> {
    return this.#whileSaving(async () => {
      const place = { thread: this.thread, folder: folderOf(this.path), name: baseName(this.path) };
      const copy = await withUpload(this.buffer.content(), (transfer) =>
        engine.call("files.add", { ...place, transfer }),
      );
      this.discard();
      saved(copy.path);
    });
  }

  /** Drops the edits. Returns the function that brings them back. */
  discard(): () => Promise<void> {
    const unsaved = { content: this.buffer.content(), base: this.base.peek() ?? "" };
    const stored = this.stored.peek() ?? { digest: "" };
    this.#show(stored.content ?? "", stored.readOnly ?? false);
    this.#rebase(stored);
    return async () => {
      this.#show(unsaved.content, false);
      this.base.value = unsaved.base;
      this.#baseContent = undefined;
      await this.flush();
    };
  }

  /** Works out whether there are edits, and keeps them in this browser. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const content = this.buffer.content();
    this.dirty.value = content !== this.#baseContent;
    const unsaved = this.dirty.value ? { content, base: this.base.peek() ?? "" } : undefined;
    return keepUnsaved(this.thread, this.path, unsaved).catch((error) => {
      this.error.value = `Your edits will be lost if you leave before saving. ${messageOf(error)}`;
    });
  }

  close(): void {
    removeEventListener("pagehide", this.#leave);
    this.#leave();
    this.buffer.view.destroy();
  }

  /** Another editor on this file may have replaced or dropped the record of these edits. */
  readonly #leave = (): void => {
    if (this.dirty.peek()) void this.flush();
  };

  #edited(): void {
    if (this.#showing) return;
    this.dirty.value = true;
    if (this.buffer.view.state.doc.length > largeCharacters)
      this.#timer ??= setTimeout(() => this.flush(), keepMilliseconds);
    else void this.flush().then(() => (this.dirty.peek() || this.#isCurrent() ? undefined : this.refresh()));
  }

  #isCurrent(): boolean {
    return this.base.peek() === this.stored.peek()?.digest;
  }

  async #refresh(): Promise<void> {
    const stored = await this.#read();
    this.stored.value = stored;
    if (this.#isCurrent()) this.#baseContent = stored.content ?? "";
    else if (!this.dirty.peek()) {
      this.#show(stored.content ?? "", stored.readOnly ?? false);
      this.base.value = stored.digest;
      this.#baseContent = stored.content ?? "";
    } else if (stored.content === this.buffer.content()) this.#rebase(stored);
  }

  async #read(): Promise<Version> {
    const [file] = (await engine.call("files.stat", { thread: this.thread, paths: [this.path] })).files;
    if (!file)
      return {
        digest: "",
        lack: "There is no file here now. It may have been renamed or deleted, or be a link that leads to none.",
      };
    const { digest, size } = file;
    const known = this.stored.peek();
    if (digest === known?.digest) return known;
    if (size > limits.rangeBytes) {
      return {
        digest,
        lack: `This file has ${formatBytes(size)}, and the editor opens ${formatBytes(limits.rangeBytes)} at most. Download it, or ask Bobbin about it.`,
      };
    }
    const text = decode(await bytesOf(await readBlob(engine, this.thread, file)));
    if (!text)
      return {
        digest,
        lack: `This file of ${formatBytes(size)} is not text, and has no viewer. Download it to open it.`,
      };
    return { digest, content: text.content, readOnly: !text.exact };
  }

  #show(content: string, readOnly: boolean): void {
    this.#showing = true;
    this.buffer.show(content, readOnly);
    this.#showing = false;
  }

  #rebase({ digest, content = "" }: Version): void {
    this.base.value = digest;
    this.#baseContent = content;
    void this.flush();
  }

  #whileSaving(work: () => Promise<void>): Promise<void> {
    this.saving.value = true;
    return this.#inTurn(work).finally(() => {
      this.saving.value = false;
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work).then(
      () => undefined,
      (error) => messageOf(error),
    );
    this.#queue = done;
    return done.then((error) => {
      this.error.value = error;
    });
  }
}

async function withUpload<T>(content: string, use: (transfer: string) => Promise<T>): Promise<T> {
  const transfer = await upload(new Blob([content]), "The text");
  return use(transfer).catch((error) => {
    closeTransfer(transfer);
    throw error;
  });
}
