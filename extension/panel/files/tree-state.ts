import { computed, signal } from "@preact/signals";
import type { ChildrenPage, FileInfo } from "../../../wasm/embed/api.gen";
import { folderOf } from "../text/paths";

export type ListChildren = (range: { folder: string; from?: string | undefined }) => Promise<ChildrenPage>;

export interface Row {
  file: FileInfo;
  depth: number;
  open?: boolean;
  /** It is the last that has been read of a folder that goes on. */
  continues?: boolean;
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** The folders that are unfolded, each read a page at a time. */
export class TreeState {
  readonly #list: ListChildren;
  readonly #pages = signal<ReadonlyMap<string, ChildrenPage[]>>(new Map());
  /** Reads are made in turn, so that none puts an older state over a newer one. */
  #queue: Promise<void> = Promise.resolve();
  readonly error = signal<unknown>();

  /** The size of the whole workspace, once it is known. */
  readonly totals = computed(() => this.#pages.value.get("")?.[0]);
  readonly rows = computed(() => this.#addRows([], "", 0));

  constructor(list: ListChildren) {
    this.#list = list;
  }

  /** Reads all that is unfolded again, as far as it was read before. */
  refresh(): Promise<void> {
    return this.#change(async (pages) => {
      if (!pages.has("")) pages.set("", []);
      for (const [folder, { length }] of pages) {
        const fresh = [await this.#read(folder)];
        while (fresh.length < length && fresh.at(-1)?.next) fresh.push(await this.#read(folder, fresh.at(-1)?.next));
        pages.set(folder, fresh);
      }
    });
  }

  toggle(folder: string): Promise<void> {
    return this.#change(async (pages) => {
      if (!pages.delete(folder)) pages.set(folder, [await this.#read(folder)]);
    });
  }

  /** Unfolds the folders that lead to a path. */
  reveal(path: string): Promise<void> {
    return this.#change(async (pages) => {
      for (let folder = folderOf(path); folder; folder = folderOf(folder)) {
        if (!pages.has(folder)) pages.set(folder, [await this.#read(folder)]);
      }
    });
  }

  /** Reads the page that follows a row which continues. */
  readAfter({ file }: Row): Promise<void> {
    const folder = folderOf(file.path);
    return this.#change(async (pages) => {
      const read = pages.get(folder) ?? [];
      const last = read.at(-1);
      if (last?.next && last.files.at(-1) === file) pages.set(folder, [...read, await this.#read(folder, last.next)]);
    });
  }

  #change(work: (pages: Map<string, ChildrenPage[]>) => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      const pages = new Map(this.#pages.peek());
      try {
        await work(pages);
        this.#pages.value = pages;
        this.error.value = undefined;
      } catch (error) {
        this.error.value = error;
      }
    });
    return this.#queue;
  }

  async #read(folder: string, from?: string): Promise<ChildrenPage> {
    const page = await this.#list({ folder, from });
    const rank = ({ kind }: FileInfo) => Number(kind !== "folder");
    const files = page.files.toSorted((a, b) => rank(a) - rank(b) || collator.compare(a.path, b.path));
    return { ...page, files };
  }

  #addRows(rows: Row[], folder: string, depth: number): Row[] {
    const pages = this.#pages.value.get(folder) ?? [];
    const last = pages.at(-1);
    for (const file of pages.flatMap(({ files }) => files)) {
      const open = file.kind === "folder" ? this.#pages.value.has(file.path) : undefined;
      rows.push({ file, depth, open, continues: Boolean(last?.next) && file === last?.files.at(-1) });
      if (open) this.#addRows(rows, file.path, depth + 1);
    }
    return rows;
  }
}
