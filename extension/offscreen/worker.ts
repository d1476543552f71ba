import { type Handler, openEngine } from "../../wasm/embed";
import { folderHandle } from "../folders";
import { Servers } from "../mcp/servers";
import { withHosts } from "../vault/hosts";
import { Keys } from "../vault/keys";
import { Vault } from "../vault/vault";
import { withDocumentTools } from "./document-app";
import { type DocumentSide, Link, type WorkerSide } from "./link";
import { pageApp } from "./page-app";

const keys = new Keys(new Vault());
const servers = new Servers(keys);
let handler: Handler;

const side: WorkerSide = {
  hold: (lock) =>
    new Promise((held) => {
      void navigator.locks.request(lock, () => new Promise(() => held()));
    }),
  async open() {
    const engine = await openEngine({
      wasm: "bobbin.wasm",
      linux: "linux/worker.js",
      modules: "module-worker.js",
      keys: (connection) => keys.get(connection),
      tokens: (origin) => keys.token(origin),
      grants: (prefix) => keys.grantSecret(prefix),
      app: withDocumentTools(
        link,
        pageApp(
          (message) => link.call("relay", message),
          () => keys.passwords(),
        ),
      ),
      folders: folderHandle,
      mcp: servers,
      onEvent: (event) => void link.call("publish", event),
    });
    void engine.ended.then(({ message }) => link.call("crashed", message));
    handler = withHosts(engine, keys, servers.around(engine, keys.around(engine)));
  },
  call: (method, params) => handler(method, params),
};

const link = new Link<DocumentSide>(self, side);
