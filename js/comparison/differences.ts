// Two graphs' differences as marks on their arcs. Python's rulings say what differs.
import { arcKey, type Box } from "../shared/graph/geometry";
import type { ArcMark, ArcStyle } from "../shared/graph/marks";
import type { History, Scene } from "./scene";

type Against = "truth" | "peer";

interface Link {
  source: string;
  target: string;
  /** The data cannot decide its direction. */
  reversible: boolean;
  pair: number;
  /** Its join code in each ruling. The SHD goes by the graph alone, and a dispute by the links. */
  codes: Record<Against, number>;
  /** What the fit's links say of it, once the learner has finished. */
  mark: ArcMark | undefined;
}

/** A graph at one iteration. Its arcs are keyed by their place in `Scene.pairs`. */
export interface Snapshot {
  of: History;
  iteration: number;
  arcs: Map<number, Link>;
  /** The legend of its arcs' marks. */
  keys: ArcMark[] | undefined;
}

/** One entry of the legend, and the arcs that it stands for. */
export interface Group {
  kind: string;
  label: string;
  note: string;
  style: ArcStyle;
  arcs: Link[];
}

export function snapshot(scene: Scene, of: History, step: number): Snapshot {
  const iteration = Math.min(step, of.steps.length - 1);
  const arcs = new Map<number, Link>();
  const finished = iteration === of.steps.length - 1 ? of.result : undefined;
  const marks = new Map(finished?.arcs.map((mark) => [arcKey(mark.source, mark.target), mark]));
  for (const [pair, ends] of scene.pairs.entries()) {
    const code = Number(of.steps[iteration]?.[pair] ?? 0);
    if (!code) continue;
    const names = ends.map((end) => (scene.layout.boxes[end] as Box).name);
    const [source = "", target = ""] = code % 2 ? names : names.reverse();
    const mark = marks.get(arcKey(source, target));
    const codes = { truth: code, peer: finished ? Number(of.decided?.[pair]) : code };
    arcs.set(pair, { source, target, reversible: codes.peer > 2, pair, codes, mark });
  }
  return { of, iteration, arcs, keys: finished?.keys };
}

function grouped(scene: Scene, against: Against, ours: Snapshot, theirs: Snapshot) {
  const { kinds, table } = scene.rulings[against];
  const code = ({ arcs }: Snapshot, pair: number) => arcs.get(pair)?.codes[against] ?? 0;
  const found = new Map(Object.keys(kinds).map((kind): [unknown, Link[]] => [kind, []]));
  for (const [pair, arc] of new Map([...theirs.arcs, ...ours.arcs])) {
    found.get(table[code(ours, pair)]?.[code(theirs, pair)])?.push(arc);
  }
  return Object.entries(kinds).map(([kind, { label, note, ...mark }]): Group => {
    const arcs = found.get(kind) ?? [];
    const { name, tone, letter } = ours.of;
    const own = kind === "differing";
    const weight =
      arcs.length > scene.rulings.maxBadges ? { width: 0.9, badge: "" } : { width: 1.9 };
    const style = mark.badge ? { ...mark, ...(own && { tone, badge: letter }), ...weight } : {};
    return { kind, label: own ? `only in ${name}` : label, note, style, arcs };
  });
}

/** The arcs of `ours`: shared with `theirs`, turned there, or its own. */
export const beside = (scene: Scene, ours: Snapshot, theirs: Snapshot) =>
  grouped(scene, "peer", ours, theirs);

/** The arcs of both graphs. A reversed arc points as it does in the first. */
export const overlaid = (scene: Scene, first: Snapshot, second: Snapshot) => [
  ...beside(scene, first, second),
  ...beside(scene, second, first).filter(({ kind }) => kind === "differing"),
];

/** The pairs that only one graph joins, or that they direct differently. */
export const disputed = (scene: Scene, first: Snapshot, second: Snapshot) =>
  overlaid(scene, first, second)
    .filter(({ style }) => style.tone)
    .flatMap(({ arcs }) => arcs.map(({ pair }) => pair));

/** The right arcs, and the kinds of mistake that add up to the SHD. */
export const againstTruth = (scene: Scene, ours: Snapshot, truth: Snapshot) =>
  grouped(scene, "truth", ours, truth);

/** The SHD at each iteration, or without a truth the number of arcs. */
export function course(scene: Scene, of: History, truth: Snapshot | null): number[] {
  return of.steps.map((_, step) => {
    const graph = snapshot(scene, of, step);
    const mistakes = truth && againstTruth(scene, graph, truth).filter((g) => g.kind !== "right");
    return mistakes ? mistakes.flatMap(({ arcs }) => arcs).length : graph.arcs.size;
  });
}

/** With a node in focus, the arcs that do not touch it fade. */
export function marksOf(groups: Group[], focus: string | null): ArcMark[] {
  return groups.flatMap(({ style, note, arcs }) =>
    arcs.map(({ source, target, reversible, mark }) => ({
      ...(mark ?? { source, target, dashed: reversible, hollow: reversible }),
      ...style,
      // A link's width is its size, whatever kind of difference it is.
      ...(mark && { width: mark.width, dotted: style.dotted || mark.dotted }),
      note: `${note} ${mark?.note ?? ""}`.trim(),
      faded: focus !== null && source !== focus && target !== focus,
    })),
  );
}
