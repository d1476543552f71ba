import { FileText, Folder, Paperclip, X } from "lucide";
import { useEffect, useMemo } from "preact/hooks";
import type { Image, Message } from "../../../wasm/embed/api.gen";
import type { Attachment, Draft } from "../state/draft";
import { count } from "../text/format";
import { baseName } from "../text/paths";
import { IconButton } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Icon } from "../ui/icon";

// These cannot hold a script, so they are safe behind a URL of the panel's origin.
const pictureType = /^image\/(png|jpeg|gif|webp)$/;

export function isPicture({ name }: Attachment): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(name);
}

/** The files that wait to go with a draft. */
export function AttachmentChips({ draft }: { draft: Draft }) {
  return draft.attachments.value.map((attachment) => {
    const { name, path, picked } = attachment;
    const folder = picked instanceof File ? undefined : picked;
    return (
      <div key={path ?? picked} class="chip plain" title={path}>
        {picked instanceof File && pictureType.test(picked.type) ? (
          <Thumbnail file={picked} />
        ) : (
          <Icon of={folder || path?.endsWith("/") ? Folder : FileText} />
        )}
        <span class="one-line" dir="auto">
          {name}
          {folder && ` · ${count(folder.files.length, "file")}`}
          {folder && folder.skipped.length > 0 && `, without ${folder.skipped.toSorted().join(" and ")}`}
        </span>
        <IconButton
          icon={X}
          label={`Remove ${name}`}
          disabled={draft.sending.value}
          onClick={() => draft.detach(attachment)}
        />
      </div>
    );
  });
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
          <Icon of={path.endsWith("/") ? Folder : Paperclip} />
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
