/** The JavaScript half of wasm/machine.go. `until` ends a machine that outlives its engine. */
export function machineStarter(script: string | URL, until: Promise<unknown>) {
  let close = () => {};
  void until.then(() => close());
  return (receive: (packet: Uint8Array) => void) => {
    // Without this in its address, v86 makes a worker from a blob for its timers, which an extension may not.
    const worker = new Worker(`${script}?use-scheduling-api`, { type: "module" });
    worker.onmessage = (event) => receive(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      receive(new TextEncoder().encode(`x${event.message || "its worker did not load"}`));
    };
    close = () => {
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    };
    return {
      send: (packet: Uint8Array<ArrayBuffer>) => worker.postMessage(packet, [packet.buffer]),
      close,
    };
  };
}
