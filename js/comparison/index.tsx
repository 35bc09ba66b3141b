// ComparisonView: two graphs on the same node positions, and every learner's scores.
import { useMemo, useRef, useState } from "preact/hooks";
import { ArcKeys, Button } from "../shared/controls";
import { MARGIN, READABLE, useGraphLink } from "../shared/graph/camera";
import { boundsOf, clamp } from "../shared/graph/geometry";
import { Graph, type Positions } from "../shared/graph/graph";
import { onKeys } from "../shared/keys";
import { useTrait } from "../shared/model";
import { mount } from "../shared/mount";
import { Player, usePlayer } from "../shared/player";
import { FullScreen } from "../shared/screen";
import { useWidth } from "../shared/size";
import { usePalette } from "../shared/theme";
import { Trace } from "../shared/trace";
import {
  againstTruth,
  beside,
  course,
  marksOf,
  overlaid,
  type Snapshot,
  snapshot,
} from "./differences";
import { Disputes } from "./disputes";
import { Chooser, Legend, Neighbours } from "./panes";
import type { History, Mode, Scene } from "./scene";
import { Scores } from "./scores";
import style from "./style.css";

const MODES: Record<Mode, string> = {
  errors: "Against the truth",
  side: "Side by side",
  overlay: "Overlay",
};

// The legend of a graph that has no links: an early iteration, or the truth.
const BARE_KEYS = [
  { source: "", target: "", note: "direction fixed by the graph, not resampled" },
  { source: "", target: "", dashed: true, hollow: true, note: "direction undecided" },
];

const PAUSE_MS = 500;
// In less than this, a graph too wide for its half would be folded into a tower.
const ROOMY_PANE = 470;

function ComparisonView() {
  const [scene] = useTrait<Scene>("scene");
  const [pair, setPair] = useTrait<string[]>("pair");
  const [mode, setMode] = useTrait<Mode>("mode");
  const [step, setStep] = useTrait<number>("step");
  const [selected, setSelected] = useTrait<string | null>("selected");
  const [positions, setPositions] = useState<Positions>(new Map());
  const palette = usePalette();
  const link = useGraphLink();
  const root = useRef<HTMLDivElement>(null);
  const width = useWidth(root, 1000);

  const choices = useMemo(() => scene.learners.concat(scene.truth ?? []), [scene]);
  const shown = useMemo(
    () => pair.map((name) => choices.find((each) => each.name === name) as History),
    [choices, pair],
  );
  const truth = useMemo(() => scene.truth && snapshot(scene, scene.truth, 0), [scene]);
  const graphs = useMemo(() => shown.map((of) => snapshot(scene, of, step)), [scene, shown, step]);
  const panes = useMemo(() => {
    const [first, second] = graphs as [Snapshot, Snapshot];
    let groups = [beside(scene, first, second), beside(scene, second, first)];
    if (mode === "overlay") groups = [overlaid(scene, first, second)];
    if (mode === "errors" && truth)
      groups = graphs.map((graph) => againstTruth(scene, graph, truth));
    return groups.map((own) => ({ groups: own, arcs: marksOf(own, selected) }));
  }, [scene, graphs, mode, truth, selected]);

  const courses = useMemo(() => shown.map((of) => course(scene, of, truth)), [scene, shown, truth]);
  const count = Math.max(...courses.map(({ length }) => length));
  const player = usePlayer(Math.min(step, count - 1), count, setStep, PAUSE_MS);
  const iteration = `Iteration ${player.step} of ${count - 1}`;

  const needed = useMemo(() => boundsOf(scene.layout.boxes).width * READABLE + 2 * MARGIN, [scene]);
  const stacked = width / 2 < clamp(needed, 260, ROOMY_PANE);
  const box = scene.layout.boxes.find(({ name }) => name === selected);
  const entry = (side: number) => {
    const graph = graphs[side] as Snapshot;
    return (
      <div class="entry" style={`--series:${palette[graph.of.tone]}`}>
        <Chooser
          label={side ? "Second graph" : "First graph"}
          {...{ graph, choices }}
          onChoose={(name) => setPair(pair.with(side, name))}
        />
        {graph.of !== scene.truth && (
          <Trace
            label={truth ? "SHD" : "Arcs"}
            values={Array.from({ length: count }, (_, k) => courses[side]?.[k])}
            range={[0, Math.max(...courses.flat())]}
            step={player.step}
            onStep={player.goTo}
          />
        )}
      </div>
    );
  };
  const arcKeys = new Map(
    graphs.flatMap((graph) => graph.keys ?? BARE_KEYS).map((key) => [key.note, key]),
  );
  const keys = { ...player.keys, Escape: selected !== null && (() => setSelected(null)) };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears its controls' keys
    <div ref={root} tabIndex={-1} onKeyDown={onKeys(keys)}>
      <div class="toolbar">
        <h3>{scene.headline}</h3>
        <span class="spacer" />
        {(Object.keys(MODES) as Mode[])
          .filter((each) => each !== "errors" || truth)
          .map((each) => (
            <Button key={each} pressed={mode === each} onClick={() => setMode(each)}>
              {MODES[each]}
            </Button>
          ))}
      </div>
      <div class="toolbar player">
        <Player player={player} label="Iteration" valueText={iteration} />
        <span class="iteration">{iteration}</span>
        <FullScreen />
      </div>
      <div>
        <div class={stacked || mode === "overlay" ? "panes" : "panes abreast"}>
          {panes.map(({ groups, arcs }, side) => (
            <section key={side} class="pane">
              <header>
                {entry(side)}
                {mode === "overlay" && entry(1)}
              </header>
              <Graph
                label={`${mode === "overlay" ? pair.join(" and ") : pair[side]}. Arrow keys go from node to node, and Enter selects.`}
                layout={scene.layout}
                maxHeight={stacked && mode !== "overlay" ? 520 : 620}
                {...{ arcs, link, selected, positions }}
                onMove={setPositions}
                zoomButtons={side === panes.length - 1}
                onSelect={setSelected}
              >
                <Legend groups={groups} />
              </Graph>
            </section>
          ))}
        </div>
        {!box ? (
          <div class="legend hints">
            <ArcKeys keys={[...arcKeys.values()]} />
            <span>Click a node for its neighbours. Drag to pan.</span>
          </div>
        ) : (
          <Neighbours box={box} graphs={graphs.concat(truth ?? [])} />
        )}
      </div>
      <Disputes
        {...{ scene, truth }}
        graphs={graphs as [Snapshot, Snapshot]}
        onSelect={setSelected}
      />
      <Scores scene={scene} />
    </div>
  );
}

export default mount(ComparisonView, style);
