import { engine, kindOf, onChange } from "../state/engine";

export interface OutputReader {
  /** `skipped` means that some bytes before these are gone. The next read waits for the promise. */
  write(data: Uint8Array, skipped: boolean): void | Promise<void>;
  end?(): void;
}

/** Follows a command's output until the returned function is called. */
export function followOutput(thread: string, source: string, reader: OutputReader): () => void {
  let offset = 0;
  let stopped = false;
  let queued = false;
  let reads = Promise.resolve();
  const readOnce = async () => {
    queued = false;
    const { data, end, running } = await engine.call("output.read", { thread, source, offset });
    if (stopped) return;
    const bytes = Uint8Array.fromBase64(data);
    const skipped = end - bytes.length > offset;
    offset = end;
    if (bytes.length > 0) await reader.write(bytes, skipped);
    if (!running) reader.end?.();
  };
  const read = () => {
    if (queued) return;
    queued = true;
    reads = reads.then(readOnce).catch((error) => {
      // Any other failure is followed by a reset, and so by another read.
      if (kindOf(error) === "not_found" && !stopped) reader.end?.();
    });
  };
  const stop = onChange((event) => event.source === source, read);
  read();
  return () => {
    stopped = true;
    stop();
  };
}
