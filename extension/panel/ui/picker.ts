import { useLayoutEffect, useState } from "preact/hooks";
import { type Picked, pickedFrom, transferred } from "../transfer/pick";

/** Asks the user for files or for a folder. It gives nothing if they cancel. */
export function pick(what: "files" | "folder"): Promise<Picked[]> {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: what === "folder",
  });
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve(pickedFrom([...(input.files ?? [])])));
    input.addEventListener("cancel", () => resolve([]));
    input.click();
  });
}

type DragHandler = (event: DragEvent, data: DataTransfer) => void;

/** Takes the files and folders that are dropped anywhere on the panel. Returns whether some are over it. */
export function useDrop(take: (picked: Promise<Picked[]>) => unknown, inputs: unknown[]): boolean {
  const [over, setOver] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle: DragHandler) => {
      const ofFiles = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event, event.dataTransfer);
      };
      addEventListener(type, ofFiles, listening);
    };
    // When the element under the pointer has just changed, this decides whether the browser opens the file instead.
    on("dragenter", () => setOver(true));
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", (_, data) => {
      setOver(false);
      take(transferred(data));
    });
    return () => listening.abort();
  }, inputs);
  return over;
}
