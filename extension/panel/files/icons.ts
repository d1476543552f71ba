import {
  File,
  FileArchive,
  FileCode,
  FileImage,
  FilePlay,
  FileSpreadsheet,
  FileSymlink,
  FileText,
  Folder,
  type IconNode,
} from "lucide";
import type { FileInfo } from "../../../wasm/embed/api.gen";

const icons: [RegExp, IconNode][] = [
  [/\.(md|markdown|txt|pdf|docx?|rtf|log)$/i, FileText],
  [/\.(csv|tsv|xlsx?)$/i, FileSpreadsheet],
  [/\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i, FileImage],
  [/\.(mp[34]|wav|og[gav]|opus|m4[av]|aac|flac|web[am]|mov)$/i, FilePlay],
  [/\.(zip|tar|gz|xz|zst|7z)$/i, FileArchive],
  [/\.(html?|s?css|[cm]?[jt]sx?|json|py|go|rs|java|c|h|cpp|rb|php|sh|sql|xml|ya?ml|toml)$/i, FileCode],
];

export function iconOf({ path, kind }: Pick<FileInfo, "path" | "kind">): IconNode {
  if (kind) return kind === "folder" ? Folder : FileSymlink;
  return icons.find(([ending]) => ending.test(path))?.[1] ?? File;
}
