import type { ComponentType } from "preact";
import { Preview } from "../preview";
import { lazy } from "../ui/lazy";
import { Opening } from "../ui/screen";
import { type Kind, viewerKind } from "./kinds";
import type { FileProps } from "./use-file";

const onDemand = (load: () => Promise<ComponentType<FileProps>>) => lazy(load, () => <Opening />);

const views: Record<Kind, ComponentType<FileProps>> = {
  page: Preview,
  pdf: onDemand(async () => (await import("./pdf")).PdfView),
  table: onDemand(async () => (await import("./table")).TableView),
  word: onDemand(async () => (await import("./prose")).WordView),
  markdown: onDemand(async () => (await import("./prose")).MarkdownView),
  image: onDemand(async () => (await import("./media")).ImageView),
  svg: onDemand(async () => (await import("./media")).SvgView),
  audio: onDemand(async () => (await import("./media")).AudioView),
  video: onDemand(async () => (await import("./media")).VideoView),
  json: onDemand(async () => (await import("./json")).JsonView),
};

export function hasViewer(path: string): boolean {
  return viewerKind(path) !== undefined;
}

/** Shows a workspace file, and follows its changes. It fills a flex column, and scrolls inside itself. */
export function Viewer({ thread, path }: FileProps) {
  const kind = viewerKind(path);
  const View = kind && views[kind];
  return <div class="viewer">{View && <View key={`${thread}/${path}`} thread={thread} path={path} />}</div>;
}
