// What surrounds a graph: its chooser, its legend, and a selected node's neighbours.
import { ArcKey } from "../shared/controls";
import { counted } from "../shared/format";
import type { Box } from "../shared/graph/geometry";
import type { Group, Snapshot } from "./differences";
import type { History } from "./scene";
import { Letter } from "./scores";

interface ChooserProps {
  label: string;
  graph: Snapshot;
  choices: History[];
  onChoose(name: string): void;
}

export function Chooser({ label, graph, choices, onChoose }: ChooserProps) {
  const { of, iteration, arcs } = graph;
  const last = of.steps.length - 1;
  const phase = of.phases?.[iteration];
  const stage =
    iteration < last ? `, iteration ${iteration}${phase ? ` (${phase})` : ""}` : ", finished";
  return (
    <div class="chooser">
      <Letter of={of} />
      <div>
        {choices.length > 2 ? (
          <select
            aria-label={label}
            value={of.name}
            onChange={(e) => onChoose(e.currentTarget.value)}
          >
            {choices.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        ) : (
          <h3 title={of.name}>{of.name}</h3>
        )}
        <span class="muted stage">
          {counted(arcs.size, "arc")}
          {last > 0 && stage}
          {of.seed !== undefined && `, seed ${of.seed}`}
        </span>
      </div>
    </div>
  );
}

export function Legend({ groups }: { groups: Group[] }) {
  return (
    <>
      {groups
        .filter(({ arcs }) => arcs.length)
        .map(({ label, note, style, arcs }, k) => (
          <ArcKey key={k} {...style}>
            <span class="count" title={note}>
              <b>{arcs.length}</b> {label}
            </span>
          </ArcKey>
        ))}
    </>
  );
}

/** A node's neighbours by kind. Where the links leave an arc undecided, neither end is a parent. */
function neighbours({ arcs }: Snapshot, node: string) {
  const found = { parents: [] as string[], children: [] as string[], undecided: [] as string[] };
  for (const { source, target, mark } of arcs.values()) {
    if (target === node) found[mark?.hollow ? "undecided" : "parents"].push(source);
    if (source === node) found[mark?.hollow ? "undecided" : "children"].push(target);
  }
  return Object.entries(found).filter(([, names]) => names.length);
}

export function Neighbours({
  box: { name: node, wording },
  graphs,
}: {
  box: Box;
  graphs: Snapshot[];
}) {
  const distinct = new Map(graphs.map((graph) => [graph.of, graph]));
  return (
    <div class="neighbours" role="status">
      <h3>{node}</h3>
      {wording && <p class="muted">{wording}</p>}
      {[...distinct.values()].map((graph) => {
        const kinds = neighbours(graph, node);
        return (
          <p key={graph.of.name}>
            <Letter of={graph.of} /> <b>{graph.of.name}</b>
            {kinds.map(([kind, names], k) => (
              <span key={kind}>
                <span class="muted">{`${k ? " ·" : ""} ${kind} `}</span>
                {names.sort().join(", ")}
              </span>
            ))}
            {!kinds.length && <span class="muted"> no neighbours</span>}
          </p>
        );
      })}
    </div>
  );
}
