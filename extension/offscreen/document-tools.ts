import type { AppCall } from "../../wasm/embed";
import { messageOf } from "../../wasm/embed/rpc";
import type { Api } from "../preview/workspace";
import type { Report, ToolContext } from "./document-tool";
import { preview } from "./preview";

const mostMilliseconds = 25_000;

const tools: Record<string, (args: never, context: ToolContext) => Promise<Report>> = {
  preview,
  async read_pdf(args, context) {
    const { readPdf } = (await import(chrome.runtime.getURL("pdf.js"))) as typeof import("./pdf");
    return readPdf(args, context);
  },
};

/** Runs the tools that need a document. They change nothing, so their outcome is never unknown. */
export class DocumentTools {
  readonly #api: Api;
  readonly #running = new Map<string, AbortController>();

  constructor(api: Api) {
    this.#api = api;
  }

  async run({ name, args, thread, attempt }: AppCall): Promise<Report> {
    const end = new AbortController();
    const cut = Promise.withResolvers<Report>();
    end.signal.addEventListener("abort", () => cut.resolve({ outcome: "stopped", text: "The call was stopped." }));
    const timer = setTimeout(
      () => cut.resolve({ outcome: "error", text: `It was given up after ${mostMilliseconds / 1000} seconds.` }),
      mostMilliseconds,
    );
    this.#running.set(`${thread}/${attempt}`, end);
    try {
      const work = tools[name]?.(args as never, { api: this.#api, thread, ended: end.signal });
      return await Promise.race([work ?? Promise.reject(new Error(`There is no tool ${name}.`)), cut.promise]);
    } catch (error) {
      return { outcome: "error", text: messageOf(error) };
    } finally {
      clearTimeout(timer);
      this.#running.delete(`${thread}/${attempt}`);
      end.abort();
    }
  }

  cancel({ thread, attempt }: AppCall): void {
    this.#running.get(`${thread}/${attempt}`)?.abort();
  }

  cancelAll(): void {
    for (const end of this.#running.values()) end.abort();
  }
}
