// Keys never travel with a thread, so the user says which connection the host gets.

import { whenUnlocked } from "../settings/unlock";
import { engine, kindOf } from "../state/engine";
import { connectionName, connections, keyed } from "../state/overview";
import { hostOf } from "../text/format";
import { awaitDialog, DialogForm } from "../ui/dialog";
import { isUnencrypted } from "./pair";
import { host } from "./state";

export async function copyConnection(connection: string): Promise<void> {
  await whenUnlocked(() => engine.call("hosts.copyConnection", { connection })).catch((error) => {
    if (kindOf(error) !== "forbidden") throw error;
    throw new Error(
      `Your computer has a connection “${connection}” of its own, which this browser may not change. Change it there: “bobbin connection key ${connection}” saves its key.`,
    );
  });
}

/** What copying a connection does, or undefined if this browser lacks it too. */
export function copyTerms(id: string): string | undefined {
  const connection = connections.value.find((each) => each.id === id);
  if (!connection) return undefined;
  const copying = `Copying saves ${connectionName(connection)} on ${hostOf(host.value?.url ?? "")}`;
  if (!keyed.value.has(id)) return `${copying}. It has no key.`;
  const exposed = isUnencrypted(host.value?.url ?? "") ? " The key crosses your network unencrypted." : "";
  return `${copying} with its key. Every device that is paired with it can then use the connection.${exposed}`;
}

/** Settles with whether the user has copied it. */
export function offerCopy(connection: string): Promise<boolean> {
  return awaitDialog("Copy the connection to your computer?", (close, succeeded) => (
    <DialogForm verb="Copy" work={() => copyConnection(connection).then(succeeded)} close={close}>
      <p>This thread’s requests are made there, so the connection must be there too.</p>
      <p class="hint">{copyTerms(connection)}</p>
    </DialogForm>
  ));
}

export async function retryWithCopy(connection: string, work: () => Promise<unknown>): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    if (kindOf(error) !== "not_found" || !(await offerCopy(connection))) throw error;
    return work();
  }
}
