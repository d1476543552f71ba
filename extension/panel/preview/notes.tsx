import { CircleAlert, Download, Globe, type IconNode, Link, ShieldAlert, X } from "lucide";
import type { ComponentChildren } from "preact";
import { clip, count, formatBytes } from "../text/format";
import { Scrolling } from "../thread/markdown";
import { save } from "../transfer/download";
import { Button, CopyButton, IconButton } from "../ui/button";
import { Fold } from "../ui/fold";
import { Icon } from "../ui/icon";
import { WebLink } from "../ui/link";
import { attempt } from "../ui/notices";
import { askForHosts, askToRun } from "./dialogs";
import type { Offer, PreviewSession } from "./session";

/** What the page may do, what it asks for, and what went wrong in it. */
export function Notes({ session }: { session: PreviewSession }) {
  const { unsealed = false, hosts = [] } = session.leave.value ?? {};
  const wanted = session.wanted.value;
  const offer = session.offer.value;
  const withdraw = (change: { unsealed: false } | { hosts: [] }) => () =>
    attempt(async () => session.allow(session.subject, change));
  return (
    <div class="preview-notes">
      {!session.sealed.value && !unsealed && (
        <Note icon={ShieldAlert} look="warning" text="Shown without scripts, since this browser cannot seal a page.">
          <Button onClick={() => askToRun(session)}>Run…</Button>
        </Note>
      )}
      {!session.sealed.value && unsealed && (
        <Note icon={ShieldAlert} look="warning" text="Running unsealed: the page can reach the network.">
          <Button onClick={withdraw({ unsealed: false })}>Stop scripts</Button>
        </Note>
      )}
      {hosts.length > 0 && (
        <Note icon={Globe} text={`May load from ${hosts.join(", ")}.`}>
          <Button onClick={withdraw({ hosts: [] })}>Block</Button>
        </Note>
      )}
      {wanted.length > 0 && (
        <Note icon={Globe} text={`Kept from loading from ${clip(wanted.join(", "), 120)}.`}>
          <Button onClick={() => askForHosts(session)}>Allow…</Button>
        </Note>
      )}
      {offer && <Offered key={offer} offer={offer} dismiss={() => (session.offer.value = undefined)} />}
      <Problems session={session} />
    </div>
  );
}

function Note(props: {
  icon: IconNode;
  look?: "warning" | "offer";
  text: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class={`preview-note ${props.look ?? ""}`}>
      <Icon of={props.icon} />
      <p class="grow" role="status">
        {props.text}
      </p>
      {props.children}
    </div>
  );
}

/** A link or a file carries data out, so only the user's click here follows or saves it. */
function Offered({ offer, dismiss }: { offer: Offer; dismiss(): void }) {
  const close = <IconButton icon={X} label="Dismiss" onClick={dismiss} />;
  if (offer.type === "download") {
    const name = offer.name.replace(/\p{C}/gu, "_");
    return (
      <Note look="offer" icon={Download} text={`The page offers ${name} (${formatBytes(offer.content.size)}).`}>
        <Button onClick={() => save([offer.content], name)}>Save</Button>
        {close}
      </Note>
    );
  }
  const url = URL.parse(offer.url);
  const link = url && ["http:", "https:", "mailto:"].includes(url.protocol) && (
    <WebLink href={url.href}>{url.href}</WebLink>
  );
  return (
    <Note
      look="offer"
      icon={Link}
      text={link ? <>The page links to {link}</> : "The page has a link that cannot be opened."}
    >
      {close}
    </Note>
  );
}

function Problems({ session }: { session: PreviewSession }) {
  const problems = session.problems.value;
  if (problems.length === 0) return null;
  const errors = problems.filter(({ level }) => level === "error").length;
  const text = problems.map((line) => line.text).join("\n");
  const head = (
    <>
      <Icon of={CircleAlert} class={errors > 0 ? "bad" : ""} />
      <span>{errors > 0 ? count(errors, "error") : count(problems.length, "warning")} in the page</span>
    </>
  );
  return (
    <Fold class="preview-problems" head={head}>
      {() => (
        <>
          <Scrolling text={text} />
          <CopyButton text={text} label="Copy the errors" />
        </>
      )}
    </Fold>
  );
}
