import { useEffect, useState } from "preact/hooks";
import { bytesOf } from "../../../wasm/embed/blob";
import { baseName } from "../text/paths";
import type { Answer } from "../ui/answer";
import { Button } from "../ui/button";
import { viewerKind } from "./kinds";
import { Pending } from "./pending";
import { type FileProps, useBlob } from "./use-file";

export function ImageView(props: FileProps) {
  return <Picture path={props.path} source={useObjectUrl(props)} />;
}

export function SvgView(props: FileProps) {
  return <Picture path={props.path} source={useSvgUrl(props)} />;
}

/** A workspace image among the text of a document. */
export function Figure({ alt, ...file }: FileProps & { alt: string }) {
  return viewerKind(file.path) === "svg" ? <SvgFigure {...file} alt={alt} /> : <RasterFigure {...file} alt={alt} />;
}

const SvgFigure = (props: FileProps & { alt: string }) => figure(useSvgUrl(props), props.alt);
const RasterFigure = (props: FileProps & { alt: string }) => figure(useObjectUrl(props), props.alt);

function figure({ value, error }: Answer<string>, alt: string) {
  return error ? <p class="hint">{error}</p> : value && <img class="figure" src={value} alt={alt} />;
}

export function AudioView(props: FileProps) {
  return <Player {...props} Tag="audio" />;
}

export function VideoView(props: FileProps) {
  return <Player {...props} Tag="video" />;
}

function Picture({ path, source: { value: src, error } }: { path: string; source: Answer<string> }) {
  const [broken, setBroken] = useState<string>();
  const [size, setSize] = useState("");
  const [fitted, setFitted] = useState(true);
  if (!src) return <Pending error={error} />;
  if (broken === src) return <Pending error="This image is damaged, or is not in the format that its name says." />;
  return (
    <>
      <div class="viewer-bar">
        <span class="hint grow">{size}</span>
        <Button look="quiet" onClick={() => setFitted(!fitted)}>
          {fitted ? "Actual size" : "Fit"}
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div class={`viewer-stage ${fitted ? "fitted" : ""}`} tabIndex={0}>
        <img
          src={src}
          alt={baseName(path)}
          onError={() => setBroken(src)}
          onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight} pixels`)}
        />
      </div>
    </>
  );
}

function Player({ Tag, ...file }: FileProps & { Tag: "audio" | "video" }) {
  const { value: src, error } = useObjectUrl(file);
  const [broken, setBroken] = useState<string>();
  if (!src) return <Pending error={error} />;
  if (broken === src) return <Pending error="This browser cannot play this file. Download it to use another player." />;
  return (
    <div class="viewer-stage fitted">
      <Tag src={src} controls aria-label={baseName(file.path)} onError={() => setBroken(src)} />
    </div>
  );
}

function useObjectUrl(props: FileProps): Answer<string> {
  const { value: content, error } = useBlob(props, async (blob) => blob);
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = content && URL.createObjectURL(content);
    setUrl(made);
    return () => void (made && URL.revokeObjectURL(made));
  }, [content]);
  return error ? { error } : { value: url };
}

/** As an image, an SVG runs no script and loads nothing. A data URL never has the panel's origin. */
function useSvgUrl(props: FileProps): Answer<string> {
  return useBlob(props, async (content) => `data:image/svg+xml;base64,${(await bytesOf(content)).toBase64()}`);
}
