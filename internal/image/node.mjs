// Runs the machine under Node: node.mjs DIR snapshot|kernel. Each packet on the standard streams follows its length.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Machine } from "../../extension/linux/machine";

const [dir, from] = process.argv.slice(2);
const snapshotChannel = "s".charCodeAt(0);

async function load(name) {
  const { buffer, byteOffset, length } = await readFile(join(dir, name));
  return buffer.slice(byteOffset, byteOffset + length);
}

function emit(packet) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(packet.length);
  process.stdout.write(Buffer.concat([length, packet]));
}

const machine = await Machine.start(load, from, emit);
let rest = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  rest = Buffer.concat([rest, chunk]);
  while (rest.length >= 4 && rest.length >= 4 + rest.readUInt32LE()) {
    const packet = rest.subarray(4, 4 + rest.readUInt32LE());
    rest = rest.subarray(4 + packet.length);
    if (packet[0] === snapshotChannel) {
      await writeFile(join(dir, "snapshot.bin"), new Uint8Array(await machine.snapshot()));
      process.exit();
    }
    machine.receive(packet);
  }
}
process.exit();
