import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Files, OpenFile, Store } from "../disk";
import { BobbinError, messageOf } from "../rpc";
import { lock } from "./lock";

export function folderStore(path: string): Store {
  return async () => {
    const root = resolve(path);
    // The companion's is "store". The two locks do not see each other, so the two must never share files.
    const folder = join(root, "threads");
    try {
      makeFolder(folder);
      const room = async () => {
        const { bavail, bsize } = await fs.promises.statfs(folder);
        return bavail * bsize;
      };
      return { files: filesIn(folder), room, release: await lock(root) };
    } catch (error) {
      if (error instanceof BobbinError) throw error;
      throw new BobbinError(
        "unavailable",
        `${root} cannot hold the threads: ${messageOf(error)}. Choose another folder.`,
      );
    }
  };
}

function makeFolder(folder: string): void {
  const first = fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let made = folder; first && made.length >= first.length; made = dirname(made)) flushFolder(dirname(made));
}

function flushFolder(folder: string): void {
  // Windows cannot flush a folder, and journals its names.
  if (process.platform === "win32") return;
  const descriptor = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function filesIn(folder: string): Files {
  const { O_RDWR, O_CREAT } = fs.constants;
  return {
    open: async (name, create) =>
      openFile(
        folder,
        named(() => fs.openSync(join(folder, name), create ? O_RDWR | O_CREAT : O_RDWR, 0o600)),
      ),
    size: async (name) => named(() => fs.statSync(join(folder, name)).size),
    remove: async (name) =>
      named(() => {
        fs.rmSync(join(folder, name), { force: true });
        flushFolder(folder);
      }),
    list: async () => fs.readdirSync(folder),
  };
}

function openFile(folder: string, descriptor: number): OpenFile {
  // A file that exists may have been made just before a crash, so every file's first flush covers its name.
  let nameFlushed = false;
  return {
    read: (buffer, { at }) => whole(fs.readSync, descriptor, buffer, at),
    write: (buffer, { at }) => whole(fs.writeSync, descriptor, buffer, at),
    getSize: () => fs.fstatSync(descriptor).size,
    truncate: (size) => named(() => fs.ftruncateSync(descriptor, size)),
    flush: () =>
      named(() => {
        fs.fsyncSync(descriptor);
        if (!nameFlushed) flushFolder(folder);
        nameFlushed = true;
      }),
    close: () => fs.closeSync(descriptor),
  };
}

type Move = (descriptor: number, buffer: Uint8Array, offset: number, length: number, position: number) => number;

function whole(move: Move, descriptor: number, buffer: Uint8Array, at: number): number {
  let done = 0;
  for (let moved = 1; moved > 0 && done < buffer.length; done += moved) {
    moved = named(() => move(descriptor, buffer, done, buffer.length - done, at + done));
  }
  return done;
}

const errorNames: Record<string, string> = {
  ENOENT: "NotFoundError",
  ENOSPC: "QuotaExceededError",
  EDQUOT: "QuotaExceededError",
};

function named<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const name = errorNames[(error as NodeJS.ErrnoException).code ?? ""];
    throw name ? new DOMException(messageOf(error), name) : error;
  }
}
