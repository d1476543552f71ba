import { Disk } from "../../embed/disk";
import { httpHost } from "../../embed/http";
import { modulesHost, workersAt } from "../../embed/modules";
import { opfsFiles } from "../../embed/opfs";
import { startProgram } from "../../embed/runtime";

// Runs one Go test, and posts how the program ended and what it printed.
addEventListener("message", async ({ data }: MessageEvent<{ test: string; server: string; closed: string }>) => {
  const lines: string[] = [];
  console.log = (line) => lines.push(line);
  const disk = new Disk(await opfsFiles(data.test));
  await startProgram({
    wasm: "browsertest.wasm",
    args: ["-test.v", "-test.timeout=50s", `-test.run=^${data.test}$`],
    host: {
      ...data,
      disk,
      modules: modulesHost(workersAt("module-worker.js"), new Promise(() => {})),
      load: async (name: string) => new Uint8Array(await (await fetch(name)).arrayBuffer()),
      async emptyDisk() {
        disk.close();
        for (const name of await disk.list()) await disk.remove(name);
      },
      http: (saved: string, origin: string, key: string) =>
        httpHost((connection) => (connection === saved ? { origin, key } : undefined)),
    },
    imports: (view) => disk.imports(view),
    onEnd: (cause) => postMessage({ end: String(cause), output: lines.join("\n") }),
  });
});
