// Reads a PDF's text. It is loaded only when one is met.
import { collect, NoFile } from "../background/pages/steps/fetch-file";
import { openPdf, pageText } from "../preview/pdf";

export { readPdf } from "./read-pdf";

const MOST_BYTES = 64 << 20;
const READ_MS = 18_000;

export async function pdfText(url: string): Promise<string> {
  const late = AbortSignal.timeout(READ_MS);
  const response = await fetch(url, { credentials: "include", cache: "force-cache", signal: late });
  if (!response.ok) throw new Error(`fetching it again gave HTTP status ${response.status}`);
  const data = await collect(response.body ?? [], Number(response.headers.get("content-length")), MOST_BYTES);
  const task = openPdf(data);
  try {
    const pdf = await task.promise;
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages && !late.aborted; number++) {
      pages.push(await pageText(await pdf.getPage(number)));
    }
    if (!pages.some(Boolean)) throw new NoFile("it has no text, so it may be a scan. Look at it with page_screenshot");
    const unread =
      pages.length < pdf.numPages
        ? [`(There was no time to read the other ${pdf.numPages - pages.length} pages.)`]
        : [];
    return [
      ...pages.map((text, index) => `## Page ${index + 1} of ${pdf.numPages}\n${text || "(No text.)"}`),
      ...unread,
    ].join("\n");
  } finally {
    await task.destroy();
  }
}
