import type { App } from "../../wasm/embed";
import type { DocumentSide, Link } from "./link";

const names = ["preview", "read_pdf"];

/** Adds the tools that the worker's document runs to an app. */
export function withDocumentTools(link: Link<DocumentSide>, app: App): App {
  return {
    ...app,
    tools: [...app.tools, ...names],
    call(call, signal) {
      if (!names.includes(call.name)) return app.call(call, signal);
      signal.addEventListener("abort", () => void link.call("cancelTool", call));
      return link.call("runTool", call);
    },
  };
}
