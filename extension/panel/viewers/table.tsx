import { ArrowDown, ArrowUp, Download } from "lucide";
import { useMemo, useState } from "preact/hooks";
import type { Table, TableCell, TextEncoding } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { count } from "../text/format";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { downloadWorkbook } from "./export-table";
import { Pending } from "./pending";
import { isNumeric, type Order, sortRows } from "./sort";
import { type FileProps, useFile } from "./use-file";

const cellsPerPage = 3000;
const mostColumns = 500;
const mostCharacters = 1000;

export function TableView({ thread, path }: FileProps) {
  const [sheet, setSheet] = useState(0);
  const [encoding, setEncoding] = useState<TextEncoding>("utf-8");
  const read = async () => {
    const table = await engine.call("tables.read", { thread, path, sheet, encoding }).catch((error) => {
      // The workbook may have lost that sheet.
      if (sheet > 0 && error.kind === "not_found") setSheet(0);
      throw error;
    });
    return { table, sheet };
  };
  const { value, error } = useFile({ thread, path }, read, [sheet, encoding]);
  if (!value) return <Pending error={error} />;
  const { sheets, header, rows, more, notUtf8, notes = [], titles } = value.table;
  return (
    <>
      <div class="viewer-bar">
        <span class="hint grow">{more ? `The first ${count(rows.length, "row")}` : count(rows.length, "row")}</span>
        {sheets && sheets.length > 1 && (
          <select aria-label="Sheet" value={sheet} onChange={(event) => setSheet(Number(event.currentTarget.value))}>
            {sheets.map((name, index) => (
              <option key={name} value={index}>
                {name}
              </option>
            ))}
          </select>
        )}
        {!sheets && header.length > 0 && (
          <Button look="quiet" icon={Download} onClick={() => downloadWorkbook({ thread, path, encoding })}>
            Download as .xlsx
          </Button>
        )}
      </div>
      <div class="table-notes">
        {notUtf8 && (
          <p class="aside warning">
            <span class="grow">This file is not UTF-8, so some letters show as �. Excel saves plain CSV this way.</span>
            <Button onClick={() => setEncoding("windows-1252")}>Read as Western</Button>
          </p>
        )}
        {more && <p class="aside warning">The table goes on. Only the rows that are here get sorted.</p>}
        {[...titles, ...notes].map((note) => (
          <p key={note} class="hint two-lines" dir="auto">
            {note}
          </p>
        ))}
      </div>
      {header.length > 0 ? <Grid key={value.sheet} table={value.table} /> : <p class="empty">This table is empty.</p>}
    </>
  );
}

function Grid({ table: { header, rows } }: { table: Table }) {
  const [order, setOrder] = useState<Order>();
  const [pages, setPages] = useState(1);
  const sorted = useMemo(() => sortRows(rows, order), [rows, order]);
  const width = useMemo(() => rows.reduce((most, row) => Math.max(most, row.length), header.length), [header, rows]);
  const looks = useMemo(
    () => Array.from({ length: Math.min(width, mostColumns) }, (_, at) => (isNumeric(rows, at) ? "number" : undefined)),
    [rows, width],
  );
  const shown = pages * Math.min(Math.ceil(cellsPerPage / looks.length), 200);
  const turn = (column: number) => {
    if (order?.column !== column) setOrder({ column, direction: "ascending" });
    else setOrder(order.direction === "ascending" ? { column, direction: "descending" } : undefined);
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="table-area" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {looks.map((look, column) => {
              const direction = order?.column === column ? order.direction : undefined;
              return (
                <th key={column} scope="col" class={look} aria-sort={direction}>
                  <button type="button" title="Sort by this column" onClick={() => turn(column)}>
                    {header[column]?.text.trim().slice(0, mostCharacters) || `Column ${column + 1}`}
                    {direction && <Icon of={direction === "ascending" ? ArrowUp : ArrowDown} />}
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, shown).map((row, place) => (
            <tr key={place}>
              {looks.map((look, column) => (
                <td key={column} class={look}>
                  {cellView(row[column])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {width > mostColumns && <p class="empty">{count(width - mostColumns, "more column")} cannot be shown.</p>}
      {sorted.length > shown && (
        <Button look="quiet" class="more" onClick={() => setPages(pages * 2)}>
          Show more
        </Button>
      )}
    </div>
  );
}

function cellView(cell: TableCell | undefined) {
  const text = cell && cell.text.length > mostCharacters ? `${cell.text.slice(0, mostCharacters)}…` : cell?.text;
  if (!cell?.link) return text;
  return (
    <a class="web-link" href={cell.link} title={cell.link} target="_blank" rel="noopener noreferrer">
      {text || cell.link}
    </a>
  );
}
