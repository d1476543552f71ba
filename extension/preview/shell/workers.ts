import { decodeText } from "../decode";
import { load, nowhere, own, type PageFile } from "./files";
import { log } from "./host";
import { rewriteScript } from "./scripts";

/** What a worker runs until its own script has been read. It answers fetch through the port that comes with that. */
const prelude = `
addEventListener("message", async ({ data: { script, url, module }, ports: [port] }) => {
  const native = fetch;
  self.fetch = (input, options) => {
    const to = new URL(input?.url ?? input, url);
    if (to.protocol !== new URL(url).protocol || to.host !== new URL(url).host) return native(input, options);
    const { port1, port2 } = new MessageChannel();
    port.postMessage(to.href, [port2]);
    return new Promise((resolve) => {
      port1.onmessage = ({ data }) => resolve(new Response(data, { status: data ? 200 : 404 }));
    });
  };
  try {
    module ? await import(script) : importScripts(script);
  } catch (error) {
    reportError(error);
  }
  port.postMessage(null);
}, { once: true });`;

function dataUrl(code: string): string {
  const bytes = Array.from(new TextEncoder().encode(code), (byte) => String.fromCharCode(byte));
  return `data:text/javascript;charset=utf-8;base64,${btoa(bytes.join(""))}`;
}

/** A worker has an origin of its own, so it gets its script and all that this imports as data URLs. */
async function inlined(file: PageFile | undefined, module: boolean, importers: string[] = []): Promise<string> {
  if (!file) return nowhere;
  if (importers.includes(file.path)) {
    log("error", `In a preview, a worker's modules cannot import each other in a circle, as ${file.path} does.`);
    return nowhere;
  }
  const resolve = async (specifier: string) => {
    const url = own(specifier, file.url);
    return url ? inlined(await load(url), module, [...importers, file.path]) : specifier;
  };
  const code = await rewriteScript(await decodeText(file.content), {
    url: file.url.href,
    module,
    worker: true,
    resolve,
  });
  return dataUrl(`${code}\n//# sourceURL=${file.url}`);
}

export function serveWorkers(): void {
  window.Worker = class extends Worker {
    /** Settles once the worker's own script listens. */
    #starting: Promise<void> | undefined;

    constructor(address: string | URL, options?: WorkerOptions) {
      // An opaque origin cannot start a module from a blob URL.
      const url = options?.type === "module" && String(address).startsWith("blob:") ? new URL(address) : own(address);
      super(url ? dataUrl(prelude) : address, options);
      if (url) this.#starting = this.#start(url, options?.type === "module");
    }

    override postMessage(message: unknown, transfer?: Transferable[] | StructuredSerializeOptions) {
      const send = () => super.postMessage(message, transfer as StructuredSerializeOptions);
      if (this.#starting) void this.#starting.then(send);
      else send();
    }

    async #start(url: URL, module: boolean): Promise<void> {
      const page = new URL(location.href);
      const file = own(url) ? await load(url) : { path: "", url: page, content: await (await fetch(url)).blob() };
      const script = await inlined(file, module);
      const { port1, port2 } = new MessageChannel();
      super.postMessage({ script, url: (file?.url ?? page).href, module }, [port2]);
      await new Promise<void>((started) => {
        port1.onmessage = async ({ data, ports: [reply] }) => {
          if (reply) reply.postMessage((await load(new URL(data)))?.content);
          else started();
        };
      });
      this.#starting = undefined;
    }
  };
}
