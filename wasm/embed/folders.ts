import { bytesOf } from "./blob";
import { encodeJSON } from "./json";

/** Gives the folder that the user chose, for the id that was given to folder.link. */
export type FolderSource = (id: string) => Promise<FileSystemDirectoryHandle | undefined>;

declare global {
  interface FileSystemHandle {
    queryPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
    requestPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
  }
}

type Stamp = { size: number; modified: number } | null;

/** The JavaScript half of wasm/folders.go. Its functions are async so that they never throw into Go. */
export function foldersHost(source: FolderSource) {
  return {
    async open(id: string) {
      const root = await source(id);
      if (!root) throw failure("NotFoundError");
      const folder = new OpenFolder(root);
      await checkAccess(root);
      const guarded =
        <A extends unknown[], R>(work: (...args: A) => Promise<R>) =>
        (...args: A) =>
          work(...args).catch(async (error) => {
            await checkAccess(root);
            throw error instanceof TypeError ? failure("BadName", "the browser does not allow that name.") : error;
          });
      return {
        list: guarded(async (path: string) => encodeJSON(await folder.list(path))),
        stat: guarded(async (paths: string[]) => encodeJSON(await folder.stat(paths))),
        read: guarded(async (path: string) => {
          let rest: Blob = await folder.file(path);
          const next = guarded(async (size: number) => {
            const piece = rest.size > size ? rest.slice(0, size) : rest;
            if (piece !== rest) rest = rest.slice(size);
            return bytesOf(piece);
          });
          return { size: rest.size, next };
        }),
        write: guarded((path: string, old: Stamp, parts: BlobPart[]) => folder.write(path, old, new Blob(parts))),
        remove: guarded((path: string, old: Stamp) => folder.remove(path, old)),
      };
    },
  };
}

async function checkAccess(root: FileSystemHandle): Promise<void> {
  if ((await root.queryPermission({ mode: "readwrite" })) !== "granted") throw failure("NoAccess");
}

function failure(name: string, message = name): Error {
  return Object.assign(new Error(message), { name });
}

function isMissing(error: unknown): boolean {
  return error instanceof Error && ["NotFoundError", "TypeMismatchError"].includes(error.name);
}

function split(path: string): [folder: string, name: string] {
  const at = path.lastIndexOf("/");
  return [path.slice(0, Math.max(at, 0)), path.slice(at + 1)];
}

/** Chromium writes a file under this ending, and renames it once it is whole. */
const swapEnding = ".crswap";

const statsAtOnce = 64;

class OpenFolder {
  readonly #root: FileSystemDirectoryHandle;
  /** What has been listed. Each look-up that it saves is a round trip to the browser. */
  readonly #listed = new Map<string, FileSystemHandle>();

  constructor(root: FileSystemDirectoryHandle) {
    this.#root = root;
  }

  async list(path: string) {
    const entries = [];
    for await (const handle of (await this.#folder(path)).values()) {
      if (handle.name.endsWith(swapEnding)) continue;
      this.#listed.set(path ? `${path}/${handle.name}` : handle.name, handle);
      entries.push({ name: handle.name, file: handle.kind === "file", folder: handle.kind === "directory" });
    }
    return entries;
  }

  async stat(paths: string[]): Promise<Stamp[]> {
    const stamps = [];
    for (let at = 0; at < paths.length; at += statsAtOnce) {
      stamps.push(...(await Promise.all(paths.slice(at, at + statsAtOnce).map((path) => this.#stamp(path)))));
    }
    return stamps;
  }

  async file(path: string): Promise<File> {
    const listed = this.#listed.get(path);
    if (listed instanceof FileSystemFileHandle) return listed.getFile();
    const [above, name] = split(path);
    return (await (await this.#folder(above)).getFileHandle(name)).getFile();
  }

  async write(path: string, old: Stamp, content: Blob): Promise<void> {
    const [above, name] = split(path);
    const folder = await this.#reach(above, !old);
    await this.#expect(path, old);
    const handle = await folder.getFileHandle(name, { create: !old }).catch((error) => {
      throw old ? error : whyNotMade(name, error);
    });
    const made = old ?? (await this.#stamp(path));
    if (!made) throw inTheWay(name);
    if (!old && made.size > 0) throw failure("Changed");
    // One that a kill left behind. One that is in use cannot be removed.
    await folder.removeEntry(name + swapEnding).catch(() => {});
    const stream = await handle.createWritable();
    try {
      await stream.write(content);
      await this.#expect(path, made);
      await stream.close();
    } catch (error) {
      await stream.abort().catch(() => {});
      throw error;
    }
  }

  async remove(path: string, old: Stamp): Promise<void> {
    const [above, name] = split(path);
    const folder = await this.#reach(above, false);
    await (old ? this.#expect(path, old) : folder.getDirectoryHandle(name));
    await folder.removeEntry(name);
  }

  async #stamp(path: string): Promise<Stamp> {
    try {
      const { size, lastModified } = await this.file(path);
      return { size, modified: lastModified };
    } catch (error) {
      if (isMissing(error)) return null;
      throw error;
    }
  }

  async #expect(path: string, old: Stamp): Promise<void> {
    const now = await this.#stamp(path);
    if (now?.size !== old?.size || now?.modified !== old?.modified) throw failure("Changed");
  }

  async #folder(path: string): Promise<FileSystemDirectoryHandle> {
    const listed = this.#listed.get(path);
    return listed instanceof FileSystemDirectoryHandle ? listed : this.#reach(path, false);
  }

  /** Only a plain look-up is sure to refuse a link, so a folder that was made is asked for again. */
  async #reach(path: string, create: boolean): Promise<FileSystemDirectoryHandle> {
    let folder = this.#root;
    for (const name of path ? path.split("/") : []) {
      try {
        if (create) await folder.getDirectoryHandle(name, { create });
        folder = await folder.getDirectoryHandle(name);
      } catch (error) {
        throw create ? whyNotMade(name, error) : error;
      }
    }
    return folder;
  }
}

function whyNotMade(name: string, error: unknown): unknown {
  return isMissing(error) || (error instanceof Error && error.name === "SecurityError") ? inTheWay(name) : error;
}

function inTheWay(name: string): Error {
  return failure("InTheWay", `a link on disk, or something else that the browser hides, is in the way of “${name}”.`);
}
