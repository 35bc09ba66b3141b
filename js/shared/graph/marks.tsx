// How one node or arc is drawn. All styling is in attributes, so that a download keeps it.
import type { ComponentChildren } from "preact";
import { pure } from "../pure";
import { type Tone, usePalette } from "../theme";
import { along, type Route } from "./detours";
import type { Box, Point } from "./geometry";

export const LINE_HEIGHT = 15;

export interface ArcStyle {
  tone?: Tone;
  width?: number;
  dashed?: boolean;
  /** For an arc that is not there, or may well not be. */
  dotted?: boolean;
  /** For an arc that is there only for the time being. */
  chained?: boolean;
  /** An open arrowhead. */
  hollow?: boolean;
  /** One character on the arc's middle, so that colour is never the only sign. */
  badge?: string;
  /** 1 or -1, for a ring with a plus or a minus in it. */
  sign?: number;
  faded?: boolean;
}

export interface ArcMark extends ArcStyle {
  source: string;
  target: string;
  /** Added to the tooltip and the accessible name. */
  note?: string;
  /** Beside the opposite arc, which is drawn too. */
  aside?: boolean;
}

/** An arc in words, which have an arrow only where its head is filled. */
export const arcName = ({ source, target, hollow }: ArcMark) =>
  `${source} ${hollow ? "–" : "→"} ${target}`;

/** Arcs as Python marks them. Each of the `keys` is a sample, with its meaning as its note. */
export interface Marks {
  arcs: ArcMark[];
  keys: ArcMark[];
}

export interface NodeMark {
  tone?: Tone;
  /** A heavy outline, for the node that the others are lit for. */
  strong?: boolean;
  faded?: boolean;
  /** A word or two on the node's lower edge, clear of the arrowheads. */
  tag?: string;
}

const pairs = (points: Point[]) =>
  points.map(([x, y]) => `${Math.round(4 * x) / 4},${Math.round(4 * y) / 4}`);

interface ArcProps extends ArcStyle {
  route: Route;
  name?: string;
  /** Whether it is selected. Given at all, it makes the arc easier to hit. */
  halo?: boolean;
}

export const ArcShape = pure(({ route, name, halo, ...style }: ArcProps) => {
  const palette = usePalette();
  const { tone = "line", width = 1.3 } = style;
  const colour = palette[tone];
  const [x, y] = route.at(-1) as Point;
  const [fromX, fromY] = route.findLast(([a, b]) => Math.hypot(x - a, y - b) > 4) ?? [x, y - 1];
  const stretch = (6 + 1.4 * width) / Math.hypot(x - fromX, y - fromY);
  const [dx, dy] = [(x - fromX) * stretch, (y - fromY) * stretch];
  // The line ends behind the head. Moving a far control point too would drag it behind a node.
  const [lastX, lastY] = route.at(-2) as Point;
  const near = Math.hypot(x - lastX, y - lastY) < 2 * Math.hypot(dx, dy);
  const fixed = route.length - (near ? 2 : 1);
  const line = route.map(([a, b], k): Point => (k < fixed ? [a, b] : [a - dx, b - dy]));
  const [start, ...rest] = pairs(line);
  const path = `M${start}C${rest.join(" ")}`;
  const wing = (side: number): Point => [x - dx + side * dy, y - dy - side * dx];
  // They grow with a wide arc, whose dots would otherwise look like dashes.
  const dashes = style.chained
    ? [9, 3, 2, 3]
    : style.dotted
      ? [1.5, 3.5]
      : style.dashed
        ? [5, 3]
        : undefined;
  const at = (share: number) => `translate(${along(line, share, 0)} ${along(line, share, 1)})`;
  return (
    <>
      {name && <title>{name}</title>}
      {halo !== undefined && (
        <path
          d={path}
          fill="none"
          stroke={halo ? palette.accent : "none"}
          stroke-opacity={0.25}
          stroke-width={width + 8}
          pointer-events="stroke"
        />
      )}
      <path
        d={path}
        fill="none"
        stroke={colour}
        stroke-width={width}
        stroke-dasharray={dashes?.map((length) => length * Math.max(width / 2, 1)).join(" ")}
      />
      <polygon
        points={pairs([[x, y], wing(0.42), wing(-0.42)]).join(" ")}
        fill={style.hollow ? palette.paper : colour}
        stroke={colour}
        stroke-linejoin="round"
      />
      {style.badge && (
        <g transform={at(0.5)}>
          <circle r={7} fill={colour} stroke={palette.paper} />
          <text y={4.5} fill={palette.paper} font-size={13} font-weight={700} text-anchor="middle">
            {style.badge}
          </text>
        </g>
      )}
      {style.sign ? (
        <g data-sign={style.sign} transform={at(style.badge ? 0.2 : 0.5)}>
          <circle r={5.5} fill={palette.paper} stroke={colour} />
          <path
            d={style.sign > 0 ? "M-3.2 0h6.4M0 -3.2v6.4" : "M-3.2 0h6.4"}
            stroke={style.sign > 0 ? palette.accent : palette.removed}
            stroke-width={1.7}
          />
        </g>
      ) : null}
    </>
  );
});

interface NodeProps extends NodeMark {
  box: Box;
  lit?: boolean;
  selected?: boolean;
  tabStop?: boolean;
  body?: (box: Box) => ComponentChildren;
}

export const NodeShape = pure((props: NodeProps) => {
  const { box, tag, lit, selected, body } = props;
  const palette = usePalette();
  const tone = props.tone ?? (selected ? "accent" : undefined);
  const frame = { x: -box.width / 2, y: -box.height / 2, width: box.width, height: box.height };
  const content = body?.(box);
  const baseline = content ? frame.y + 17 : 4.5 - ((box.lines.length - 1) * LINE_HEIGHT) / 2;
  return (
    <g
      class="node"
      data-node={box.name}
      data-tone={tone}
      transform={`translate(${box.x} ${box.y})`}
      opacity={props.faded && !lit ? 0.45 : undefined}
      {...(selected !== undefined && {
        role: "button",
        tabindex: props.tabStop ? 0 : -1,
        "aria-pressed": selected,
      })}
    >
      <title>{box.wording ? `${box.name}: ${box.wording}` : box.name}</title>
      <rect {...frame} rx={6} fill={palette.node} />
      {box.colour && <rect {...frame} class="group" rx={6} fill={box.colour} fill-opacity={0.3} />}
      <rect
        {...frame}
        class="frame"
        rx={6}
        fill={tone ? palette[tone] : "none"}
        fill-opacity={0.12}
        stroke={palette[tone ?? (lit ? "ink" : "outline")]}
        stroke-width={props.strong || selected ? 2.4 : tone || lit ? 1.4 : 1}
      />
      {box.lines.map((line, k) => (
        <text key={k} y={baseline + k * LINE_HEIGHT} fill={palette.ink} text-anchor="middle">
          {line}
        </text>
      ))}
      {content}
      {tag && (
        <g transform={`translate(0 ${box.height / 2 - 4})`}>
          <rect
            x={-tag.length * 3.2 - 5}
            width={tag.length * 6.4 + 10}
            height={16}
            rx={8}
            fill={palette[tone ?? "muted"]}
          />
          <text y={12.3} fill={palette.paper} text-anchor="middle">
            {tag}
          </text>
        </g>
      )}
    </g>
  );
});
