import { load, nowhere, own, plainUrl } from "./files";

/** Answers fetch and XMLHttpRequest from the workspace, which they can only read. */
export function serveRequests(): void {
  const native = fetch;
  window.fetch = async (input, options) => {
    const url = own(input instanceof Request ? input.url : input);
    if (!url) return native(input, options);
    const method = (options?.method ?? (input instanceof Request ? input.method : "GET")).toUpperCase();
    if (method !== "GET" && method !== "HEAD") return new Response("A preview has no server.", { status: 405 });
    const file = await load(url);
    const response = file ? new Response(file.content) : new Response("Not found", { status: 404 });
    return Object.defineProperty(response, "url", { value: url.href });
  };

  window.XMLHttpRequest = class extends XMLHttpRequest {
    #file: URL | undefined;

    override open(method: string, url: string | URL, async = true, user?: string | null, password?: string | null) {
      this.#file = method.toUpperCase() === "GET" ? own(url) : undefined;
      if (this.#file && !async) throw new Error("A preview cannot read a file synchronously. Use fetch.");
      super.open(method, this.#file ? nowhere : url, async, user, password);
    }

    override send(body?: Document | XMLHttpRequestBodyInit | null) {
      const wanted = this.#file;
      if (!wanted) return super.send(body);
      void load(wanted).then((file) => {
        if (this.#file !== wanted) return;
        if (file) super.open("GET", plainUrl(file));
        super.send();
      });
    }

    override abort() {
      this.#file = undefined;
      super.abort();
    }
  };
}
