// A script's world. It tells script.go what the script wants, one JSON object a line, and hears a header, a line end and a text.
// The script can tamper with all of this, and gains nothing by it: every limit and permission is checked outside.
() => {
  const { stringify, parse } = JSON;
  const waiting = new Map();
  const rejections = new Map();
  let write;
  let lastId = 0;
  let returned;

  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  const tell = (message) => write(`${stringify(message, wellFormed)}\n`);

  const call = (name, args = {}) =>
    new Promise((resolve, reject) => {
      const text = stringify(args, wellFormed);
      // Made here, its stack names the line of the call.
      const error = new Error();
      waiting.set(++lastId, (outcome, text) =>
        outcome === "ok" ? resolve(text) : reject(Object.assign(error, { message: `${outcome}: ${text}`, outcome })),
      );
      write(`{"id":${lastId},"call":${stringify(name)},"args":${text ?? "null"}}\n`);
    });

  function plain(_, value) {
    if (typeof value === "bigint" || value instanceof Error) return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set || ArrayBuffer.isView(value) ? Array.from(value) : value;
  }

  const shown = (value) =>
    typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value);

  function logged(value) {
    try {
      return shown(value);
    } catch {
      return String(value);
    }
  }

  function fail(thrown) {
    // QuickJS throws null when it has no room for an error.
    if (thrown === null) return write('{"failed":"out of memory"}\n');
    // The function's own head takes two lines.
    const line = Math.max((/<input>:(\d+)/.exec(thrown?.stack)?.[1] ?? 0) - 2, 0);
    tell({ failed: logged(thrown), line, fromCall: typeof thrown?.outcome === "string" });
  }

  const log = (...values) => tell({ log: values.map(logged).join(" ") });

  function base64Of(content, complaint) {
    const { buffer, byteOffset, byteLength } = content instanceof ArrayBuffer ? new DataView(content) : (content ?? {});
    if (!(buffer instanceof ArrayBuffer)) throw new TypeError(complaint);
    return new Uint8Array(buffer, byteOffset, byteLength).toBase64();
  }

  function writeFile(path, content) {
    if (typeof content === "string") return call("files.write", { path, content });
    return call("files.write", { path, data: base64Of(content, "files.write takes a string or a Uint8Array") });
  }

  function bodyOf(body) {
    if (body === undefined || body === null) return {};
    if (typeof body === "string") return { body };
    return { data: base64Of(body, "fetch's body is a string, such as JSON.stringify gives, or a Uint8Array") };
  }

  async function fetch(url, { method, headers = {}, body, redirect } = {}) {
    const pairs = Array.from(headers[Symbol.iterator] ? headers : Object.entries(headers), (pair) => pair.map(String));
    const request = { url: String(url), method, redirect, headers: Object.fromEntries(pairs), ...bodyOf(body) };
    const { status, text, headers: given, data, final } = parse(await call("fetch", request));
    const fields = new Map(Object.entries(given));
    return {
      url: final ?? request.url,
      redirected: final !== undefined,
      ok: status >= 200 && status < 300,
      status,
      statusText: "",
      headers: Object.assign(new Map(fields), {
        get: (name) => fields.get(name.toLowerCase()) ?? null,
        has: (name) => fields.has(name.toLowerCase()),
      }),
      text: async () => text,
      json: async () => parse(text),
      bytes: async () => Uint8Array.fromBase64(data ?? ""),
      arrayBuffer: async () => Uint8Array.fromBase64(data ?? "").buffer,
    };
  }

  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log, debug: log, table: log },
    tools: new Proxy(
      {},
      { get: (_, name) => (typeof name === "string" && name !== "then" ? (args) => call(name, args) : undefined) },
    ),
    files: {
      read: (path, options) => call("files.read", { ...options, path }),
      readBytes: async (path) => Uint8Array.fromBase64(await call("files.readBytes", { path })),
      write: async (path, content) => void (await writeFile(path, content)),
      list: async (glob) => parse(await call("files.list", { glob })),
      delete: async (path) => void (await call("files.delete", { path })),
    },
    fetch,
    model: { ask: (prompt, options) => call("model.ask", { prompt, ...options }) },
    setTimeout(run, millis, ...args) {
      waiting.set(++lastId, () => run(...args));
      tell({ id: lastId, timer: Math.min(Math.max(Math.ceil(millis) || 0, 0), 2 ** 31) });
      return lastId;
    },
    clearTimeout(id) {
      if (waiting.delete(id)) tell({ id, clear: true });
    },
  });

  async function start(source) {
    const AsyncFunction = start.constructor;
    const value = await new AsyncFunction(source)();
    returned = value === undefined ? "" : (shown(value) ?? "");
  }

  function end() {
    if (rejections.size > 0) fail(rejections.values().next().value);
    else if (returned === undefined) tell({ stuck: true });
    else tell({ returned });
  }

  function hear(input, output) {
    write = output;
    const split = input.indexOf("\n");
    const [kind, id] = input.slice(0, split).split(" ");
    const text = input.slice(split + 1);
    const waiter = waiting.get(Number(id));
    waiting.delete(Number(id));
    try {
      if (kind === "start") start(text).catch(fail);
      else if (kind === "end") end();
      else waiter?.(kind, text);
    } catch (thrown) {
      fail(thrown);
    }
  }

  hear.rejected = (promise, reason, handled) =>
    handled ? rejections.delete(promise) : rejections.set(promise, reason);
  return hear;
};
