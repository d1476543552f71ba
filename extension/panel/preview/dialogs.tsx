import { useState } from "preact/hooks";
import { httpsHost, mostHosts } from "../../preview/policy";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextArea } from "../ui/fields";
import { lastLeave, type Subject } from "./leave";
import type { PreviewSession } from "./session";

const lapse = "This ends as soon as any file of the thread changes.";

export function askToRun(session: PreviewSession): void {
  const { subject } = session;
  openDialog("Run this page unsealed?", (close) => (
    <DialogForm verb="Run" look="danger" close={close} work={async () => session.allow(subject, { unsealed: true })}>
      <p>
        This browser cannot keep a page off the network. If you run this one, its scripts can read every file of this
        thread, and what you type into the page, and send them anywhere.
      </p>
      <p class="hint">{lapse} Chrome 152 and later can seal a page.</p>
    </DialogForm>
  ));
}

export function askForHosts(session: PreviewSession): void {
  const { subject } = session;
  openDialog("Let this page load from the web?", (close) => <Hosts {...{ session, subject, close }} />);
}

function Hosts({ session, subject, close }: { session: PreviewSession; subject: Subject; close(): void }) {
  const [text, setText] = useState(() =>
    [...new Set([...(lastLeave(subject)?.hosts ?? []), ...session.wanted.value])].join("\n"),
  );
  return (
    <DialogForm verb="Allow" close={close} work={async () => session.allow(subject, { hosts: parseHosts(text) })}>
      <p>
        The page can run code from these hosts, and send them any file of this thread and what you type into it. Allow
        only hosts that you trust.
      </p>
      <TextArea label="HTTPS hosts, one on each line" hint={lapse} value={text} onInput={setText} />
    </DialogForm>
  );
}

function parseHosts(text: string): string[] {
  const hosts = (text.match(/[^\s,;]+/g) ?? []).map((word) => {
    const host = httpsHost(word);
    if (!host)
      throw new Error(`“${word}” is not an HTTPS host. Give a name such as cdn.example.com, with no wildcard.`);
    return host;
  });
  const distinct = [...new Set(hosts)];
  if (distinct.length > mostHosts) throw new Error(`A page can be allowed ${mostHosts} hosts at most.`);
  return distinct;
}
