import type { TableCell, TableExportParams } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { downloadTransfer } from "../transfer/download";
import { runTransfer } from "../transfer/task";
import { tell } from "../ui/notices";

export function downloadWorkbook(table: TableExportParams): Promise<void> {
  return runTransfer("Making the workbook", async (watcher) => {
    const assumed = await downloadTransfer(await engine.call("tables.export", table), watcher);
    if (assumed) tell(assumed, "warning");
  });
}

/** The cells of a table as it is shown. */
export function cellsOf(table: HTMLTableElement): TableCell[][] {
  return [...table.rows].map((row) =>
    [...row.cells].map((cell) => {
      const [first, ...others] = cell.querySelectorAll("a");
      // A cell can have only one link, so the rest go into its text.
      const more = others.filter((link) => link.textContent !== link.href).map((link) => ` ${link.href}`);
      return { text: cell.textContent.trim() + more.join(""), link: first?.href };
    }),
  );
}
