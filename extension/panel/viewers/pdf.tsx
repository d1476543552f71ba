import { ZoomIn, ZoomOut } from "lucide";
import { type PDFDocumentProxy, TextLayer } from "pdfjs-dist";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { bytesOf } from "../../../wasm/embed/blob";
import { openPdf, pdfFault } from "../../preview/pdf";
import { count } from "../text/format";
import { IconButton } from "../ui/button";
import { useShowMore } from "../ui/show-more";
import { Pending } from "./pending";
import { type FileProps, useBlob } from "./use-file";

const zooms = [1, 1.5, 2, 3];
const widestPage = 900;
const mostPixels = 12_000_000;

export function PdfView(props: FileProps) {
  const file = useBlob(props, async (content) => content);
  const [opened, setOpened] = useState<{ pdf?: PDFDocumentProxy; error?: string }>({});
  useEffect(() => {
    let current = true;
    const task = file.value && bytesOf(file.value).then(openPdf);
    setOpened({});
    task
      ?.then(({ promise }) => promise)
      .then(
        (pdf) => current && setOpened({ pdf }),
        (error) => current && setOpened({ error: `This file ${pdfFault(error)}` }),
      );
    return () => {
      current = false;
      void task?.then((it) => it.destroy());
    };
  }, [file.value]);
  return opened.pdf ? <Pages pdf={opened.pdf} /> : <Pending error={file.error ?? opened.error} />;
}

function Pages({ pdf }: { pdf: PDFDocumentProxy }) {
  const area = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [zoom, setZoom] = useState(0);
  const [numbers, more] = useShowMore(Array.from({ length: Math.min(pdf.numPages, 100_000) }, (_, index) => index + 1));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      // New pages can bring a scroll bar, which would be a second resize in the same frame.
      requestAnimationFrame(() => setRoom(Math.floor(entry?.contentRect.width ?? 0)));
    });
    if (area.current) observer.observe(area.current);
    return () => observer.disconnect();
  }, []);
  const width = Math.min(room, widestPage) * (zooms[zoom] ?? 1);
  return (
    <>
      <div class="viewer-bar">
        <span class="hint grow">{count(pdf.numPages, "page")}</span>
        <IconButton icon={ZoomOut} label="Zoom out" disabled={zoom === 0} onClick={() => setZoom(zoom - 1)} />
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          disabled={zoom === zooms.length - 1}
          onClick={() => setZoom(zoom + 1)}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div class="pdf-pages" ref={area} tabIndex={0}>
        {width > 0 && numbers.map((number) => <Page key={number} {...{ pdf, number, width }} />)}
        {more}
      </div>
    </>
  );
}

/** A page is drawn only while it is near the screen, since each takes megabytes. */
function Page({ pdf, number, width }: { pdf: PDFDocumentProxy; number: number; width: number }) {
  const sheet = useRef<HTMLElement>(null);
  const [near, setNear] = useState(false);
  const [shape, setShape] = useState(Math.SQRT2);
  useEffect(() => {
    const element = sheet.current as HTMLElement;
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      root: element.parentElement,
      rootMargin: "100%",
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    const element = sheet.current as HTMLElement;
    if (!near) return element.replaceChildren();
    const stop = new AbortController();
    draw(pdf, number, width, element, stop.signal).then(setShape, () => {
      if (!stop.signal.aborted) element.replaceChildren("This page is damaged, and cannot be shown.");
    });
    return () => stop.abort();
  }, [pdf, number, width, near]);
  return (
    <figure
      class="pdf-page"
      ref={sheet}
      aria-label={`Page ${number}`}
      style={{ width: `${width}px`, height: `${width * shape}px` }}
    />
  );
}

/** Returns the page's height over its width. */
async function draw(pdf: PDFDocumentProxy, number: number, width: number, into: HTMLElement, stop: AbortSignal) {
  const page = await pdf.getPage(number);
  stop.throwIfAborted();
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const density = Math.min(devicePixelRatio, Math.sqrt(mostPixels / (viewport.width * viewport.height)));
  const fine = viewport.clone({ scale: viewport.scale * density });
  const canvas = Object.assign(document.createElement("canvas"), { width: fine.width, height: fine.height });
  const task = page.render({ canvas, viewport: fine });
  stop.addEventListener("abort", () => task.cancel());
  await task.promise;
  const words = Object.assign(document.createElement("div"), { className: "pdf-text" });
  words.style.setProperty("--total-scale-factor", String(viewport.scale * viewport.userUnit));
  await new TextLayer({ textContentSource: page.streamTextContent(), container: words, viewport }).render();
  stop.throwIfAborted();
  into.replaceChildren(canvas, words);
  page.cleanup();
  return viewport.height / viewport.width;
}
