// Node has no flock. A lock that goes stale with time would let a second owner in beside a paused first one,
// so the owner listens on a socket, which the system closes when it dies.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs/promises";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inUse } from "../disk";

type Release = () => Promise<unknown>;

export function lock(folder: string): Promise<Release> {
  return process.platform === "win32" ? lockByPipe(folder) : lockBySocket(folder);
}

async function listen(path: string): Promise<Server> {
  // A cluster's workers would otherwise share one socket, which their primary holds.
  const server = createServer((peer) => peer.destroy()).listen({ path, exclusive: true });
  await once(server, "listening");
  return server.unref();
}

async function lockByPipe(folder: string): Promise<Release> {
  const name = createHash("sha256")
    .update(await fs.realpath(folder))
    .digest("hex");
  const server = await listen(`\\\\.\\pipe\\bobbin-${name}`).catch((error) => {
    throw error.code === "EADDRINUSE" ? inUse() : error;
  });
  return () => once(server.close(), "close");
}

/** Each claimant shows its socket first and looks for others second, so of two at once at least one gives way. */
async function lockBySocket(folder: string): Promise<Release> {
  const id = randomBytes(6).toString("hex");
  const own = `owner-${id}`;
  // A socket's path can have only about 100 bytes.
  const near = join(tmpdir(), `bobbin-${id}`);
  await fs.symlink(folder, near);
  let server: Server | undefined;
  const release = () => fs.rm(join(folder, own), { force: true }).finally(() => server?.close());
  try {
    // It gets its name once it listens, or another could take it for a dead owner's.
    server = await listen(join(near, id));
    await fs.rename(join(folder, id), join(folder, own));
    for (const entry of await fs.readdir(folder, { withFileTypes: true })) {
      if (!entry.isSocket() || !/^owner-[\da-f]{12}$/.test(entry.name) || entry.name === own) continue;
      if (await isAlive(join(near, entry.name))) throw inUse();
      await fs.rm(join(folder, entry.name), { force: true });
    }
    return release;
  } catch (error) {
    await release();
    throw error;
  } finally {
    await fs.rm(near, { force: true });
  }
}

async function isAlive(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    return !["ECONNREFUSED", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "");
  } finally {
    socket.destroy();
  }
}
