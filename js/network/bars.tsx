// Belief bars inside a node. The sizes match bnwidget/views/draw/svg.py.
import { percent } from "../shared/format";
import type { Box } from "../shared/graph/geometry";
import { LINE_HEIGHT } from "../shared/graph/marks";
import { usePalette } from "../shared/theme";
import { fixedState, type NodeBelief, shift } from "./findings";
import type { Node } from "./scene";

const ROW = 17;
const INSET = 4;

export function Bars({ box, node, belief }: { box: Box; node: Node; belief: NodeBelief }) {
  const palette = usePalette();
  const width = box.width - 2 * INSET;
  const top = box.lines.length * LINE_HEIGHT + 8 - box.height / 2;
  const colour = belief.set !== undefined ? palette.warm : palette.accent;
  const hidden = node.states.length - node.bars.length;
  const rest =
    belief.now &&
    Array.from(belief.now)
      .slice(node.bars.length)
      .reduce((a, b) => a + b, 0);
  return (
    <g transform={`translate(${-width / 2} ${top})`} fill={palette.ink}>
      {node.bars.map((label, state) => {
        const now = belief.now?.[state];
        const fixed = fixedState(belief) === state;
        const change = fixedState(belief) === undefined ? shift(belief, state) : 0;
        const prior = belief.prior?.[state] ?? 0;
        return (
          <g
            key={state}
            class="bar"
            data-state={state}
            transform={`translate(0 ${state * ROW})`}
            font-weight={fixed ? 700 : undefined}
          >
            <title>{`${node.states[state]}${change ? `: was ${percent(prior)}` : ""}`}</title>
            <rect width={width} height={ROW - 1} rx={2} fill={palette.paper} />
            <rect
              width={width * (now ?? +fixed)}
              height={ROW - 1}
              rx={2}
              fill={colour}
              opacity={fixed ? 0.42 : 0.24}
            />
            {Math.abs(change) >= 0.5 && (
              <g fill={change > 0 ? palette.added : palette.removed}>
                <rect
                  x={width * Math.min(prior, now ?? 0)}
                  y={ROW - 3}
                  width={(width * Math.abs(change)) / 100}
                  height={2}
                />
                <path d={`M${width - 7} ${change > 0 ? "10.5l3 -6 3 6z" : "4.5l3 6 3 -6z"}`} />
              </g>
            )}
            <text x={3} y={12.5}>
              {label}
            </text>
            <text x={width - 10} y={12.5} text-anchor="end">
              {now === undefined ? "–" : percent(now)}
            </text>
          </g>
        );
      })}
      {hidden > 0 && (
        <g class="rest" transform={`translate(0 ${node.bars.length * ROW})`}>
          <title>Click the node's name for every state</title>
          <rect width={width * (rest ?? 0)} height={ROW - 1} rx={2} fill={colour} opacity={0.24} />
          <text x={3} y={12.5} font-style="italic">
            {hidden} more
          </text>
          <text x={width - 10} y={12.5} text-anchor="end">
            {rest === undefined ? "–" : percent(rest)}
          </text>
        </g>
      )}
    </g>
  );
}
