import { crashPacket, Machine } from "./machine";

async function load(name: string): Promise<ArrayBuffer> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.arrayBuffer();
}

const emit = (packet: Uint8Array<ArrayBuffer>) => postMessage(packet, { transfer: [packet.buffer] });

// The emulator runs in timers and promises of its own.
addEventListener("error", (event) => emit(crashPacket(event.message)));
addEventListener("unhandledrejection", (event) => emit(crashPacket(event.reason)));

// The host sends nothing before the machine's first packet.
const machine = await Machine.start(load, "snapshot", emit);
addEventListener("message", (event) => machine.receive(event.data));
