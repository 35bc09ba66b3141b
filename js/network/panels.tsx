// What the panel under the graph says about a node, an arc or the paths between two nodes.
import { type ArcMark, arcName } from "../shared/graph/marks";
import { States } from "./cards";
import type { FindingsState } from "./findings";
import type { Node, Packed } from "./scene";
import type { Path, Separation } from "./separation";
import { ProbabilityTable } from "./table";

type Nodes = Map<string, Node>;

interface NodeProps {
  node: Node;
  wording: string | undefined;
  table: Packed;
  nodes: Nodes;
  findings: FindingsState;
}

export function NodePanel({ node, wording, table, nodes, findings }: NodeProps) {
  return (
    <div class="node-panel">
      <header>
        <h3>{node.name}</h3>
        {wording && <p class="muted">{wording}</p>}
      </header>
      <div class="states">
        <h4>{findings.any ? "Belief, and its change in points" : "Belief"}</h4>
        <div class="scroll">
          <States {...{ node, findings }} />
        </div>
      </div>
      <ProbabilityTable key={node.name} {...{ node, nodes, table }} />
    </div>
  );
}

export function ArcPanel({ arc }: { arc: ArcMark }) {
  return (
    <>
      <h3>{arcName(arc)}</h3>
      <p>{arc.note}</p>
    </>
  );
}

interface PathsProps {
  separation: Separation;
  nodes: Nodes;
  chosen: Path | undefined;
  onChoose(path: Path | undefined): void;
}

export function PathsPanel({ separation, nodes, chosen, onChoose }: PathsProps) {
  const spelled = (path: Path) =>
    path.nodes.map((name, k) => {
      const forwards = nodes.get(name)?.parents.includes(path.nodes[k - 1] as string);
      return k ? `${forwards ? " → " : " ← "}${name}` : name;
    });
  return (
    <>
      <h3 aria-live="polite">{separation.verdict}</h3>
      {separation.aside && <p class="muted">{separation.aside}</p>}
      <div class="scroll paths">
        {separation.paths.map((path, k) => (
          <button
            key={k}
            type="button"
            aria-pressed={path === chosen}
            onClick={() => onChoose(path === chosen ? undefined : path)}
          >
            {path.blockedBy === null ? <b class="open">Open</b> : <b class="blocked">Blocked</b>}
            <span>
              {spelled(path)} <span class="muted">{path.why}</span>
            </span>
          </button>
        ))}
      </div>
      {!separation.paths.length && <p class="muted">No path joins them.</p>}
      {!separation.complete && (
        <p class="muted">Longer paths are not listed. The verdict covers them too.</p>
      )}
    </>
  );
}
