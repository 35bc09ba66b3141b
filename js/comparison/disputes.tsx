// The pairs of nodes on which the two graphs on show differ, in words.
import { useState } from "preact/hooks";
import { counted } from "../shared/format";
import { arcName } from "../shared/graph/marks";
import { disputed, type Snapshot } from "./differences";
import type { Scene } from "./scene";
import { Letter } from "./scores";

// A longer list starts folded, so that stepping stays quick.
const SHORT = 12;

interface DisputesProps {
  scene: Scene;
  graphs: [Snapshot, Snapshot];
  truth: Snapshot | null;
  onSelect(node: string): void;
}

export function Disputes({ scene, graphs, truth, onSelect }: DisputesProps) {
  const pairs = disputed(scene, ...graphs);
  const [open, setOpen] = useState(pairs.length <= SHORT);
  const columns = truth && !graphs.some(({ of }) => of === truth.of) ? [...graphs, truth] : graphs;
  function cell({ arcs }: Snapshot, pair: number) {
    const arc = arcs.get(pair);
    if (!arc) return <span class="muted">no arc</span>;
    return (
      <button type="button" onClick={() => onSelect(arc.target)}>
        {arcName({ ...arc, hollow: arc.reversible })}
      </button>
    );
  }
  if (!pairs.length) return <p class="disputes none muted">No arc is disputed.</p>;
  return (
    <details class="disputes" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{counted(pairs.length, "disputed arc")}</summary>
      {open && (
        <div class="scroll">
          <table>
            <thead>
              <tr>
                {columns.map(({ of }, k) => (
                  <th key={k} scope="col">
                    <Letter of={of} /> {of.name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {pairs.map((pair) => (
                <tr key={pair}>
                  {columns.map((graph, k) => (
                    <td key={k}>{cell(graph, pair)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </details>
  );
}
