import { V86, type V86Options } from "v86";
import { Disk } from "./disk";

/** Gives one file of the image. */
export type Load = (name: string) => Promise<ArrayBuffer>;

/** A packet is a channel of internal/linux/machine.go, and then its data. */
type Packet = Uint8Array<ArrayBuffer>;

const channels = { console: 99, files: 102, pause: 112, restored: 114, crash: 120 } as const;

/** The parts of v86 that its types leave out. Its version is pinned for their sake. */
interface Insides {
  bus: { send(name: string, data: Uint8Array): void };
  v86: {
    yield(milliseconds: number, tick: number): void;
    cpu: {
      zero_memory(): void;
      devices: { virtio_console: { virtio: { queues: [{ has_request(): boolean }] } } };
    };
  };
}

const commandLine = [
  "console=ttyS0 quiet",
  // Hardware that is not there, and checks of it that are slow under emulation.
  "nosmp noapic nolapic acpi=off noisapnp pnpbios=off i8042.noaux i8042.nokbd no_timer_check tsc=reliable",
  // A paused machine would look stalled.
  "nowatchdog rcupdate.rcu_cpu_stall_suppress=1",
  // The emulator does not speculate, and every restore has the same addresses.
  "mitigations=off nokaslr rodata=off init_on_alloc=0 hardened_usercopy=off randomize_kstack_offset=off",
  "audit=0 apparmor=0 lsm=capability cgroup.memory=nokmem,nosocket psi=0 transparent_hugepage=never cryptomgr.notests",
  "initcall_blacklist=init_kprobe_trace,tracer_init_tracefs,trace_eval_init",
].join(" ");

/** v86 drops what does not fit one of the guest's buffers. */
const consoleBufferBytes = 4096;

/** An emulated PC with no network card. It reaches the world through its packets alone. */
export class Machine {
  readonly #emulator: V86 & Insides;
  readonly #emit: (packet: Packet) => void;
  readonly #typed: Uint8Array[] = [];
  /** v86 finds a reply's request by its tag, so the newest callback serves them all. */
  #reply: (message: Uint8Array) => void = () => {};
  #pumping = false;
  #log = "";

  /** Restores the image's snapshot or, for the image's builder, boots its kernel. */
  static async start(load: Load, from: "snapshot" | "kernel", emit: (packet: Packet) => void): Promise<Machine> {
    const snapshot = from === "snapshot" ? Promise.all([load("snapshot.bin"), load("snapshot.json")]) : undefined;
    const crash = (error: unknown) => emit(crashPacket(error));
    const [wasm, disk, boot] = await Promise.all([
      load("v86.wasm").then(WebAssembly.compile),
      Disk.open(load, crash),
      snapshot ? {} : bootFiles(load),
    ]);
    const machine = new Machine(wasm, { hda: disk as unknown as V86Options["hda"], ...boot }, emit);
    const emulator = machine.#emulator;
    await new Promise((loaded) => emulator.add_listener("emulator-loaded", loaded));
    sleepThroughShortWaits(emulator.v86);
    if (snapshot) {
      const [state, host] = await snapshot;
      // New memory is all zeros, and takes no room until it is written.
      emulator.v86.cpu.zero_memory = () => {};
      await emulator.restore_state(state);
      emit(packet(channels.restored, new Uint8Array(host)));
    } else {
      await emulator.run();
    }
    return machine;
  }

  private constructor(wasm: WebAssembly.Module, media: V86Options, emit: (packet: Packet) => void) {
    this.#emit = emit;
    this.#emulator = new V86({
      wasm_fn: async (imports) => (await WebAssembly.instantiate(wasm, imports)).exports,
      memory_size: 512 << 20,
      vga_memory_size: 256 << 10,
      disable_keyboard: true,
      disable_mouse: true,
      disable_speaker: true,
      net_device: { type: "none" as "virtio" },
      virtio_console: { type: "none" },
      filesystem: {
        handle9p: (message, reply) => {
          this.#reply = reply;
          emit(packet(channels.files, message));
        },
      },
      ...media,
    }) as V86 & Insides;
    this.#emulator.add_listener("virtio-console0-output-bytes", (bytes) => emit(packet(channels.console, bytes)));
    this.#emulator.add_listener("serial0-output-byte", (byte) => this.#hearKernel(String.fromCharCode(byte)));
  }

  receive(received: Uint8Array): void {
    const data = received.subarray(1);
    if (received[0] === channels.files) {
      this.#reply(data);
    } else if (received[0] === channels.pause) {
      void this.#emulator.stop();
    } else {
      for (let at = 0; at < data.length; at += consoleBufferBytes) {
        this.#typed.push(data.subarray(at, at + consoleBufferBytes));
      }
      void this.#emulator.run();
      this.#pump();
    }
  }

  /** The machine must be paused. */
  snapshot(): Promise<ArrayBuffer> {
    return this.#emulator.save_state();
  }

  #pump(): void {
    const [queue] = this.#emulator.v86.cpu.devices.virtio_console.virtio.queues;
    for (let part = this.#typed[0]; part && queue.has_request(); part = this.#typed[0]) {
      this.#emulator.bus.send("virtio-console0-input-bytes", part);
      this.#typed.shift();
    }
    if (this.#typed.length === 0 || this.#pumping) return;
    this.#pumping = true;
    setTimeout(() => {
      this.#pumping = false;
      this.#pump();
    }, 1);
  }

  #hearKernel(char: string): void {
    const keptChars = 180;
    this.#log = (this.#log + char).slice(-keptChars);
    if (this.#log.endsWith("Kernel panic")) this.#emit(crashPacket(this.#log));
  }
}

/** v86 spins through the last millisecond before each timer, with a task for each turn. An interrupt still wakes it at once. */
function sleepThroughShortWaits(v86: Insides["v86"]): void {
  const wait = v86.yield.bind(v86);
  v86.yield = (milliseconds, tick) => wait(Math.ceil(milliseconds), tick);
}

async function bootFiles(load: Load): Promise<V86Options> {
  const file = async (name: string) => ({ buffer: await load(`boot/${name}`) });
  return {
    bios: await file("bios.bin"),
    vga_bios: await file("vgabios-stdvga.bin"),
    bzimage: await file("kernel"),
    initrd: await file("initrd"),
    cmdline: commandLine,
  };
}

function packet(channel: number, data: Uint8Array): Packet {
  const bytes = new Uint8Array(1 + data.length);
  bytes[0] = channel;
  bytes.set(data, 1);
  return bytes;
}

export function crashPacket(cause: unknown): Packet {
  return packet(channels.crash, new TextEncoder().encode(String(cause)));
}
