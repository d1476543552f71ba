// A cold boot of the image in a worker. It ends when the guest asks for the workspaces, just before it is ready.
import { Machine } from "../../../extension/linux/machine";

const began = performance.now();
const load = async (name: string) => (await fetch(`image/${name}`)).arrayBuffer();
await Machine.start(load, "kernel", () => postMessage(performance.now() - began));
