import { FileText, Paperclip, X } from "lucide";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Image, Message } from "../../../wasm/embed/api.gen";
import type { Attachment, Draft } from "../state/draft";
import { baseName } from "../text/paths";
import { IconButton } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Icon } from "../ui/icon";

// These cannot hold a script, so they are safe behind a URL of the panel's origin.
const pictureType = /^image\/(png|jpeg|gif|webp)$/;

export function isPicture({ name }: Attachment): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(name);
}

export function AttachButton({ draft }: { draft: Draft }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget: input }) => {
          draft.attach([...(input.files ?? [])]);
          input.value = "";
        }}
      />
    </>
  );
}

/** Attaches the files that are dropped anywhere on the panel. Returns whether some are over it. */
export function useDrop(draft: Draft): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
      const ofFiles = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      addEventListener(type, ofFiles, listening);
    };
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", ({ dataTransfer }) => {
      setOver(false);
      const items = [...(dataTransfer?.items ?? [])];
      if (items.some((item) => item.webkitGetAsEntry()?.isDirectory)) {
        draft.error.value = "A folder cannot be attached. Drop the files that are in it.";
      } else {
        draft.attach([...(dataTransfer?.files ?? [])]);
      }
    });
    return () => listening.abort();
  }, [draft]);
  return over;
}

/** The files that wait to go with a draft. */
export function AttachmentChips({ draft }: { draft: Draft }) {
  return draft.attachments.value.map((attachment) => (
    <div key={attachment.path ?? attachment.file} class="chip plain">
      {attachment.file && pictureType.test(attachment.file.type) ? (
        <Thumbnail file={attachment.file} />
      ) : (
        <Icon of={FileText} />
      )}
      <span class="one-line" dir="auto">
        {attachment.name}
      </span>
      <IconButton
        icon={X}
        label={`Remove ${attachment.name}`}
        disabled={draft.sending.value}
        onClick={() => draft.detach(attachment)}
      />
    </div>
  ));
}

function Thumbnail({ file }: { file: File }) {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return <img src={url} alt="" />;
}

/** A message's images, as the model got them, and the names of its other files. */
export function Attached({ message, unnamed = "Image" }: { message: Message; unnamed?: string }) {
  const images = message.blocks.flatMap((block) => block.image ?? []);
  const others = message.files?.filter((path) => !images.some((image) => image.path === path)) ?? [];
  return (
    <>
      {images.length > 0 && (
        <div class="pictures">
          {images.map((image, at) => (
            <Picture key={`${at}${image.path}`} image={image} name={image.path ? baseName(image.path) : unnamed} />
          ))}
        </div>
      )}
      {others.map((path) => (
        <p key={path} class="shared" title={path}>
          <Icon of={Paperclip} />
          <span class="one-line">{baseName(path)}</span>
        </p>
      ))}
    </>
  );
}

function Picture({ image: { mediaType, data, width, height }, name }: { image: Image; name: string }) {
  if (!pictureType.test(mediaType)) return null;
  const picture = () => <img src={`data:${mediaType};base64,${data}`} alt={name} width={width} height={height} />;
  return (
    <button type="button" onClick={() => openDialog(name, () => <div class="picture">{picture()}</div>)}>
      {picture()}
    </button>
  );
}
