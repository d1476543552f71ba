import { parentPort } from "node:worker_threads";

// What module-worker.ts uses of a web worker's scope.
Object.assign(globalThis, {
  postMessage: (message: unknown) => parentPort?.postMessage(message),
  addEventListener: (type: string, listener: (event: { data: unknown }) => void) =>
    parentPort?.on(type, (data) => listener({ data })),
});
