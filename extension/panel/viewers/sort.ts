import type { TableCell } from "../../../wasm/embed/api.gen";

export interface Order {
  column: number;
  direction: "ascending" | "descending";
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** Numbers come before text, and empty cells last, in either direction. */
function rank(cell: TableCell | undefined): number {
  if (cell?.number !== undefined) return 0;
  return cell?.text.trim() ? 1 : 2;
}

export function sortRows(rows: TableCell[][], order: Order | undefined): TableCell[][] {
  if (!order) return rows;
  const sign = order.direction === "ascending" ? 1 : -1;
  const keyed = rows.map((row) => {
    const cell = row[order.column];
    return { row, rank: rank(cell), number: cell?.number ?? 0, text: cell?.text.trim() ?? "" };
  });
  keyed.sort(
    (a, b) => a.rank - b.rank || sign * (a.rank === 0 ? a.number - b.number : collator.compare(a.text, b.text)),
  );
  return keyed.map(({ row }) => row);
}

export function isNumeric(rows: TableCell[][], column: number): boolean {
  const ranks = rows.slice(0, 100).map((row) => rank(row[column]));
  return ranks.filter((it) => it === 0).length > ranks.filter((it) => it === 1).length;
}
