// An app that passes JSON-RPC lines to the installed package, for the contract suite. The package leaves
// keys to its app, so this one answers those methods as the extension does, over a plain file.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { open } from "bobbin";
import { withHosts } from "../../../extension/vault/hosts";
import { Keys } from "../../../extension/vault/keys";

const store = process.argv[2];
const file = `${store}/keys.json`;
const saved = new Map(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);
function save() {
  writeFileSync(`${file}.new`, JSON.stringify([...saved]));
  renameSync(`${file}.new`, file);
}
const keys = new Keys({
  status: async () => ({ state: "file" }),
  list: async () => [...saved.values()],
  get: async (id) => saved.get(id),
  put: async (label, secret) => save(saved.set(label.id, { ...label, secret })),
  delete: async (id) => save(saved.delete(id)),
});

const bobbin = await open({
  store,
  keys: (connection) => keys.get(connection),
  grantSecrets: async (prefix) => (await keys.grantSecret(prefix))?.key,
});
const events = bobbin.events();
const engine = { call: (method, params) => bobbin.call(method, params), announceVault: async () => {} };
const handler = withHosts(engine, keys, keys.around(engine));
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    handler(method, params).then(
      (result) => send({ id, result }),
      ({ kind, message }) => send({ id, error: { message, data: { kind } } }),
    );
  })
  .on("close", () => bobbin.close());
for await (const params of events) send({ params });
