import type { App } from "../../wasm/embed";
import type { SitePassword } from "../vault/passwords";

/** The page tools, which the service worker runs. A relay that fails leaves the outcome unknown. */
export function pageApp(relay: (message: object) => Promise<unknown>, passwords: () => Promise<SitePassword[]>): App {
  return {
    tools: [
      "page_open",
      "page_read",
      "page_act",
      "page_tabs",
      "page_screenshot",
      "page_log",
      "page_handover",
      "web_search",
    ],
    async call(call, signal) {
      const { thread, attempt } = call;
      // A service worker that cannot be reached has nothing left to cancel.
      signal.addEventListener("abort", () => void relay({ type: "page.cancel", thread, attempt }).catch(() => {}));
      const report = await relay({ type: "page.call", call, passwords: await passwords() });
      if (!report) throw new Error("the page tools gave no answer");
      return report;
    },
    fence: (thread, epoch) => relay({ type: "page.fence", thread, epoch }),
  };
}
