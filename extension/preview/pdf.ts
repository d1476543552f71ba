// pdf.js runs no script of a PDF's, and is given no URL of one, so it loads only its own files.

import { GlobalWorkerOptions, getDocument, type PDFDocumentLoadingTask, type PDFPageProxy } from "pdfjs-dist";
import { messageOf } from "../../wasm/embed/rpc";

const asset = (path: string) => new URL(path, document.baseURI).href;

GlobalWorkerOptions.workerSrc = asset("pdf-worker.js");

/** Destroy the task to end its worker. */
export function openPdf(data: Uint8Array): PDFDocumentLoadingTask {
  return getDocument({
    data,
    cMapUrl: asset("cmaps/"),
    standardFontDataUrl: asset("standard_fonts/"),
    wasmUrl: asset("wasm/"),
    isEvalSupported: false,
    verbosity: 0,
  });
}

export async function pageText(page: PDFPageProxy): Promise<string> {
  const { items } = await page.getTextContent();
  return items
    .map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""))
    .join("")
    .trim();
}

/** Why a PDF did not open, as the end of a sentence about it. */
export function pdfFault(error: unknown): string {
  if (error instanceof Error && error.name === "PasswordException") return "has a password. Save a copy without one.";
  return `is damaged, or is not a PDF (${messageOf(error).replace(/\.$/, "")}).`;
}
