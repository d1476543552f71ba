const endings = {
  page: "html htm",
  pdf: "pdf",
  table: "csv tsv xlsx xlsm",
  word: "docx docm",
  markdown: "md markdown",
  image: "png jpg jpeg gif webp avif bmp ico",
  svg: "svg",
  json: "json geojson webmanifest",
  audio: "mp3 wav ogg oga opus m4a aac flac weba",
  video: "mp4 m4v webm ogv mov",
};

export type Kind = keyof typeof endings;

export function viewerKind(path: string): Kind | undefined {
  const ending = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  return (Object.keys(endings) as Kind[]).find((kind) => endings[kind].split(" ").includes(ending));
}
