// What a pack asks for, before it is installed and after.

import { Download } from "lucide";
import { useState } from "preact/hooks";
import { limits, type Pack, type PackOffer, type PackSource } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { formatBytes } from "../text/format";
import { Scrolling } from "../thread/markdown";
import { closeTransfer, downloadTransfer } from "../transfer/download";
import { filesOf, type Picked, sizeOf } from "../transfer/pick";
import { runTransfer } from "../transfer/task";
import { upload } from "../transfer/upload";
import { Button } from "../ui/button";
import { awaitDialog, DialogForm, openDialog } from "../ui/dialog";
import { Fold } from "../ui/fold";
import { LinkRow } from "../ui/link";
import { attempt, whileBusy } from "../ui/notices";

export async function offerPicked(picked: Picked): Promise<void> {
  const { name } = picked;
  const content = filesOf(picked);
  if (content.length === 0) throw new Error(`The folder ${name} has no files.`);
  if (sizeOf(picked) > limits.packBytes || content.length > limits.packFiles) {
    throw new Error(
      `A pack has at most ${limits.packFiles} files and ${formatBytes(limits.packBytes)}, and ${name} has more.`,
    );
  }
  const files = listOf(picked);
  const withUpload: WithUpload = async (use) => {
    const transfer = await whileBusy(`Reading ${name}`, upload(new Blob(content), name));
    try {
      await use({ transfer, name, ...(files && { files }) });
    } finally {
      closeTransfer(transfer);
    }
  };
  await withUpload(async (source) => {
    const { folders } = await engine.call("packs.browse", source);
    if (folders.length <= 1) await offerToInstall(source);
    else openDialog(`Packs in ${name}`, () => <Collection folders={folders} withUpload={withUpload} />);
  });
}

/** An installation uses up its upload, so each pack of a collection gets its own. */
type WithUpload = (use: (source: PackSource) => Promise<unknown>) => Promise<void>;

/** Settles when the user has decided, with whether the pack was installed. */
async function offerToInstall(source: PackSource): Promise<boolean> {
  const offer = await whileBusy("Checking the pack", engine.call("packs.inspect", source));
  return awaitDialog(`Install ${offer.pack.name}?`, (close, succeeded) => (
    <DialogForm
      verb={offer.replaces ? "Replace" : "Install"}
      work={() => engine.call("packs.install", { ...source, digest: offer.pack.digest }).then(succeeded)}
      close={close}
    >
      <Offer offer={offer} />
      {offer.replaces && <p class="caveat">It replaces the installed pack of this name, in every thread.</p>}
      <p class="hint">The model follows a pack as it follows you. Install only what you trust.</p>
    </DialogForm>
  ));
}

function Collection({ folders, withUpload }: { folders: string[]; withUpload: WithUpload }) {
  const [installed, setInstalled] = useState<string[]>([]);
  const choose = (folder: string) =>
    withUpload(async (source) => {
      if (await offerToInstall({ ...source, folder })) setInstalled((before) => [...before, folder]);
    });
  return (
    <div class="stack">
      <p class="hint">Choose one to see what it asks for.</p>
      <div class="group pack-collection">
        {folders.map((folder) => (
          <LinkRow
            key={folder}
            title={folder.slice(folder.lastIndexOf("/") + 1)}
            hint={installed.includes(folder) ? "Installed" : folder}
            to={() => attempt(() => choose(folder))}
          />
        ))}
      </div>
    </div>
  );
}

/** A lone SKILL.md is a folder of one file, and any other file is a zip. */
function listOf(picked: Picked): PackSource["files"] {
  if (!(picked instanceof File)) return picked.files.map(({ path, file }) => ({ path, size: file.size }));
  return /\.md$/i.test(picked.name) ? [{ path: "SKILL.md", size: picked.size }] : undefined;
}

export async function showPack(source: PackSource): Promise<void> {
  const offer = await whileBusy("Reading the pack", engine.call("packs.inspect", source));
  openDialog(offer.pack.name, () => (
    <div class="stack">
      <Offer offer={offer} />
      {source.installed && (
        <div class="buttons">
          <Button icon={Download} onClick={() => downloadPack(offer.pack.name)}>
            Download
          </Button>
        </div>
      )}
    </div>
  ));
}

export function downloadPack(pack: string): Promise<void> {
  return runTransfer(`Downloading ${pack}`, async (watcher) => {
    await downloadTransfer(await engine.call("packs.export", { pack }), watcher);
  });
}

function Offer({ offer: { pack, instructions, notes } }: { offer: PackOffer }) {
  const facts = [formatBytes(pack.bytes), pack.license, `Digest ${pack.digest.slice(0, 12)}`];
  return (
    <>
      <p dir="auto">{pack.description}</p>
      <Asks pack={pack} />
      {pack.compatibility && <p class="hint">Its author says: {pack.compatibility}</p>}
      {notes?.map((note) => (
        <p key={note} class="hint">
          {note}
        </p>
      ))}
      <Fold class="pack-instructions" head="Its instructions">
        {() => <Scrolling text={instructions} />}
      </Fold>
      <p class="hint">{facts.filter(Boolean).join(" · ")}</p>
    </>
  );
}

export function Asks({ pack }: { pack: Pack }) {
  return (
    <div class="pack-asks">
      <strong>It asks to</strong>
      <ul>
        {pack.asks?.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}
