// The line above the graph: what is observed or set, what a click will do, and any doubt.
import { Alert, Button } from "../shared/controls";
import { counted } from "../shared/format";
import { type ArcMark, arcName } from "../shared/graph/marks";
import type { FindingsState } from "./findings";
import type { Findings, Node } from "./scene";

interface Props {
  nodes: Map<string, Node>;
  findings: FindingsState;
}

const spelled = (nodes: Props["nodes"], [name, state]: Findings[number]) =>
  `${name} = ${nodes.get(name)?.states[state]}`;

function impossibility({ nodes, findings: { evidence, forced, answer } }: Props) {
  const conflict = evidence.filter(([name]) => answer.conflict?.includes(name));
  if (!conflict.length) return undefined;
  const never = conflict.length === 1 ? "never occurs" : "never occur together";
  const where = forced.length ? "after this intervention" : "in this network";
  return `Impossible evidence: ${conflict.map((f) => spelled(nodes, f)).join(" and ")} ${never} ${where}.`;
}

/** An intervention cuts the arcs into its node, so it matters which way the node's arcs point. */
function guesswork(arcs: ArcMark[], forced: Findings) {
  const set = new Set(forced.map(([name]) => name));
  const [first, ...rest] = arcs.filter((a) => a.hollow && (set.has(a.source) || set.has(a.target)));
  if (!first) return undefined;
  const which = arcName(first) + (rest.length ? ` and ${counted(rest.length, "other arc")}` : "");
  return `This takes the arrows as drawn. The direction of ${which} is undecided, and another direction can give another answer.`;
}

export function FindingsBar({ nodes, arcs, findings }: Props & { arcs: ArcMark[] }) {
  const doubt = guesswork(arcs, findings.forced);
  const { intervening, setIntervening, answer, waiting } = findings;
  const chip = (set: boolean) => (finding: Findings[number]) => {
    const text = set ? `do(${spelled(nodes, finding)})` : spelled(nodes, finding);
    return (
      <button
        key={text}
        type="button"
        class={set ? "chip forced" : "chip"}
        aria-label={`Remove ${text}`}
        onClick={() => findings.release(finding[0], set)}
      >
        <span>{text}</span>×
      </button>
    );
  };
  return (
    <>
      <div class="toolbar findings">
        <span class="muted">Click a state to</span>
        <span class="segments">
          <Button pressed={!intervening} onClick={() => setIntervening(false)}>
            Observe
          </Button>
          <Button pressed={intervening} onClick={() => setIntervening(true)}>
            Intervene
          </Button>
        </span>
        {findings.evidence.map(chip(false))}
        {findings.forced.map(chip(true))}
        {findings.any && <Button onClick={findings.clear}>Clear all</Button>}
      </div>
      <Alert text={impossibility({ nodes, findings })} />
      {doubt && <p class="note guess">{doubt}</p>}
      {answer.caveat && (
        <p class="note" role="status">
          {answer.caveat} {waiting && "Waiting for the kernel…"}
        </p>
      )}
    </>
  );
}
