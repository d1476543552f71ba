import type { PDFDocumentProxy } from "pdfjs-dist";
import { bytesOf } from "../../wasm/embed/blob";
import { openPdf, pageText, pdfFault } from "../preview/pdf";
import { readBlob } from "../preview/workspace";
import { fileAt, type Report, type ToolContext } from "./document-tool";

interface Args {
  path: string;
  page?: number;
  most: { side: number; pixels: number };
  /** The text is needed up to so many bytes past this line. */
  line: number;
  bytes: number;
}

/** The pages read so far of the last file, since a long one is read in many parts. */
let known = { digest: "", pages: [] as string[] };

export async function readPdf(args: Args, context: ToolContext): Promise<Report> {
  const file = await fileAt(args.path, context);
  const task = openPdf(await bytesOf(await readBlob(context.api, context.thread, file)));
  context.ended.addEventListener("abort", () => void task.destroy());
  const pdf = await task.promise.catch((error) => {
    throw new Error(`${args.path} ${pdfFault(error)}`);
  });
  if (args.page) return pageImage(pdf, args.page, args);
  if (known.digest !== file.digest) known = { digest: file.digest, pages: [] };
  return text(pdf, known.pages, args);
}

async function text(pdf: PDFDocumentProxy, pages: string[], args: Args): Promise<Report> {
  const lines: string[] = [];
  let past = 0;
  let blank = true;
  // Characters are never more than bytes, so this is enough.
  for (let number = 1; number <= pdf.numPages && (past <= args.bytes || blank); number++) {
    const content = pages[number - 1] ?? (await pageText(await pdf.getPage(number)));
    pages[number - 1] = content;
    blank &&= !content;
    const body = content || `(No text. See it with page: ${number}.)`;
    for (const line of [`## Page ${number} of ${pdf.numPages}`, ...body.split("\n")]) {
      if (lines.push(line) >= args.line) past += line.length + 1;
    }
  }
  if (!blank) return { outcome: "ok", text: `${lines.join("\n").toWellFormed()}\n` };
  return {
    outcome: "error",
    text: `${args.path} has no text, so it may be a scan. See a page as an image, with page: 1 to ${pdf.numPages}.`,
  };
}

async function pageImage(pdf: PDFDocumentProxy, number: number, { path, most }: Args): Promise<Report> {
  if (number > pdf.numPages) throw new Error(`${path} ends at page ${pdf.numPages}.`);
  const page = await pdf.getPage(number);
  const size = page.getViewport({ scale: 1 });
  const scale = Math.min(
    most.side / Math.max(size.width, size.height),
    Math.sqrt(most.pixels / (size.width * size.height)),
  );
  const viewport = page.getViewport({ scale });
  const [width, height] = [viewport.width, viewport.height].map((side) => Math.max(Math.floor(side), 1));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  // For display, pdf.js waits for frames that a hidden document never draws.
  await page.render({ canvas, viewport, intent: "print" }).promise;
  const data = canvas.toDataURL("image/jpeg", 0.85).split(",")[1];
  return {
    outcome: "ok",
    text: `Page ${number} of ${pdf.numPages} of ${path}, as an image.`,
    images: [{ mediaType: "image/jpeg", width, height, data }],
  };
}
