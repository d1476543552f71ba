import { KeyRound, Pencil, PlugZap, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { Connection } from "../../../wasm/embed/api.gen";
import { editConnection } from "../setup/edit-connection";
import { engine } from "../state/engine";
import { modelFor } from "../state/models";
import { connectionName, keyed } from "../state/overview";
import { count } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { confirmDanger } from "../ui/dialog";
import { Menu, type MenuItem } from "../ui/menu";
import { whenUnlocked } from "./unlock";

export function ConnectionRow({ connection }: { connection: Connection }) {
  const name = connectionName(connection);
  const hasKey = keyed.value.has(connection.id);
  const action = useAction();
  const [verdict, setVerdict] = useState("");
  const test = () =>
    action.run(async () => {
      setVerdict("");
      setVerdict(await whenUnlocked(() => testConnection(connection.id)));
    });
  const items = (): MenuItem[] => [
    { label: "Test", icon: PlugZap, run: test },
    { label: "Edit", icon: Pencil, run: () => editConnection(connection) },
    ...(hasKey ? [{ label: "Forget key", icon: KeyRound, run: () => forgetKey(connection) }] : []),
    { label: "Remove", icon: Trash2, danger: true, run: () => remove(connection) },
  ];
  return (
    <div class="setting wrap">
      <div class="grow">
        <strong>{name}</strong>
        <p class="hint">{connection.baseUrl}</p>
        <p class="hint">{hasKey ? "Key saved" : "No key"}</p>
        <p class="hint good" role="status">
          {action.busy ? "Testing…" : verdict}
        </p>
      </div>
      <Menu label={`Actions for ${name}`} items={items} />
      <ErrorNote text={action.error} />
    </div>
  );
}

async function testConnection(connection: string): Promise<string> {
  const model = modelFor(connection);
  if (model) {
    await engine.call("connections.test", { connection, model });
    return `It works: ${model} answered.`;
  }
  const { total } = await engine.call("models.list", { connection, limit: 1 });
  return `The server lists ${count(total, "model")}.`;
}

function forgetKey(connection: Connection): void {
  confirmDanger({
    title: "Forget this key?",
    text: `Requests to ${connectionName(connection)} will be sent without a key.`,
    verb: "Forget key",
    work: () => engine.call("keys.delete", { connection: connection.id }),
  });
}

function remove(connection: Connection): void {
  confirmDanger({
    title: "Remove this connection?",
    text: `Bobbin forgets ${connectionName(connection)} and its key. Its threads stay, and need another model to go on.`,
    verb: "Remove",
    work: () => engine.call("connections.delete", { connection: connection.id }),
  });
}
