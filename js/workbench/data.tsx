// The table: each column's role and gaps, or its first rows.
import { useEffect, useState } from "preact/hooks";
import { Button, IconButton } from "../shared/controls";
import { counted, percent } from "../shared/format";
import { useKernel, useRows, useTrait } from "../shared/model";
import { pure } from "../shared/pure";
import { Live } from "./controls";
import { Details } from "./details";
import { Groups } from "./groups";
import { useRequests } from "./kernel";
import type { Column, Table } from "./scene";
import { ReadingOptions, StartPane } from "./start";

type Preview = (string | null)[][];

export const DataPane = pure(({ table }: { table: Table }) => {
  // Drawing again after a refusal puts the refused control back.
  useTrait("_refusal");
  const [shown, setShown] = useState<"columns" | "rows" | "start">("columns");
  const preview = useRows<Preview | null>("preview", shown === "rows" && table);
  useEffect(() => setShown((now) => (now === "start" ? "columns" : now)), [table]);
  const toggles = (to: typeof shown) => ({ pressed: shown === to, onClick: () => setShown(to) });
  const size = `${counted(table.rows, "row")}, ${counted(table.columns.length, "column")}`;
  return (
    <>
      <div class="bar">
        <h3>{table.title}</h3>
        <span class="muted">
          {size}, {counted(table.nodes.length, "variable")}
        </span>
        <span class="spacer" />
        {useKernel() && (
          <>
            <span class="segments">
              <Button {...toggles("columns")}>Columns</Button>
              <Button {...toggles("rows")}>First rows</Button>
            </span>
            <Button {...toggles("start")}>Another table</Button>
          </>
        )}
      </div>
      <ReadingOptions />
      {shown === "start" && <StartPane />}
      {shown === "rows" && preview && <Rows columns={table.columns} rows={preview} />}
      {shown === "columns" && <Columns table={table} />}
    </>
  );
});

function Columns({ table }: { table: Table }) {
  return (
    <>
      <Groups table={table} />
      <Live class="scroll sheet" label="Columns">
        <table class="columns">
          <thead>
            <tr>
              <th class="names">Column</th>
              <th class="narrow">Role</th>
              <th class="narrow shares">Gaps</th>
              <th>States, and why</th>
              <td class="more" />
            </tr>
          </thead>
          {table.columns.map((column) => (
            <ColumnRow key={column.name} {...{ column, table }} />
          ))}
        </table>
      </Live>
      {table.notes.map((note) => (
        <p class="note" key={note}>
          {note}
        </p>
      ))}
      {table.notes.length > 0 && (
        <p class="legend">
          No code is needed: use the lists above, and the arrow on a column's row.
        </p>
      )}
    </>
  );
}

function ColumnRow({ column, table }: { column: Column; table: Table }) {
  const { ask } = useRequests();
  const [open, setOpen] = useState(false);
  const { name, role, chosen, states, more, missing } = column;
  const hasDetails = role !== "weight";
  return (
    <tbody data-column={name} data-role={role}>
      <tr>
        <th scope="row" class="name">
          {name}
          {column.wording && <div class="muted wording">{column.wording}</div>}
        </th>
        <td>
          <select
            aria-label={`Role of ${name}`}
            class={chosen ? "chosen" : undefined}
            value={role}
            onChange={(event) => ask("role", name, event.currentTarget.value || null)}
          >
            {table.roles.map((each) => (
              <option key={each}>{each}</option>
            ))}
            {chosen && <option value="">automatic</option>}
          </select>
        </td>
        <td>
          <span class={missing ? "gaps" : "gaps muted"}>
            <span class="meter" style={`--share:${100 * missing}%`} />
            {percent(missing)}
          </span>
        </td>
        <td>
          <div class="states" title={states.join(", ")}>
            {states.map((state) => (
              <span key={state}>{state}</span>
            ))}
            {more > 0 && `and ${more} more`}
          </div>
          <div class="muted reason">{column.reason}</div>
        </td>
        <td>
          {hasDetails && (
            <IconButton
              icon={open ? "up" : "down"}
              label={`More settings of ${name}`}
              expanded={open}
              onClick={() => setOpen(!open)}
            />
          )}
        </td>
      </tr>
      {open && hasDetails && (
        <tr>
          <td colSpan={5}>
            <Details {...{ column, table }} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Rows({ columns, rows }: { columns: Column[]; rows: Preview }) {
  return (
    <div class="scroll sheet">
      <table class="rows">
        <thead>
          <tr>
            {columns.slice(0, rows[0]?.length).map(({ name }) => (
              <th key={name} title={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, i) => (
            <tr key={i}>
              {row.map((cell, j) => (
                <td key={j} class={cell === null ? "empty" : undefined}>
                  {cell ?? "empty"}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
