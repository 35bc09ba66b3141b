// NetworkView: the explorer.
import { useCallback, useMemo, useRef, useState } from "preact/hooks";
import { ArcKey, ArcKeys } from "../shared/controls";
import { useGraphLink } from "../shared/graph/camera";
import type { Box, Point } from "../shared/graph/geometry";
import { type Arc, Graph } from "../shared/graph/graph";
import { onKeys } from "../shared/keys";
import { useTrait } from "../shared/model";
import { mount } from "../shared/mount";
import { useSearch } from "../shared/search";
import { usePalette } from "../shared/theme";
import { Bars } from "./bars";
import { Cards } from "./cards";
import { marksOf, ofBlanket, ofPaths, ofSearch, plain } from "./emphasis";
import { type NodeBelief, useFindings } from "./findings";
import { ArcPanel, NodePanel, PathsPanel } from "./panels";
import { download } from "./picture";
import type { Findings, Mode, Node, Packed, Scene } from "./scene";
import { type Path, separation } from "./separation";
import { FindingsBar } from "./status";
import style from "./style.css";
import { Toolbar } from "./toolbar";

const HINTS: Record<Mode, string> = {
  explore:
    "Click a node for its table, or an arc. Drag to pan, and hold Ctrl to zoom with the wheel.",
  blanket: "Click a node. Once its Markov blanket is known, no other node tells anything about it.",
  paths: "Click two nodes to see the paths between them. Evidence opens and blocks paths.",
};

const named = (findings: Findings) => findings.map(([name]) => name);

function Legend({ scene, paths, shifts }: { scene: Scene; paths: boolean; shifts: boolean }) {
  const palette = usePalette();
  return (
    <>
      {paths ? (
        <>
          <ArcKey tone="added" width={2.8}>
            on an open path
          </ArcKey>
          <ArcKey tone="removed" dashed>
            on blocked paths only
          </ArcKey>
        </>
      ) : (
        <ArcKeys keys={scene.keys} />
      )}
      {scene.groups.map(([name, colour]) => (
        <span key={name} class="key">
          <svg width={16} height={16} aria-hidden="true">
            <rect
              x={1}
              y={1}
              width={14}
              height={14}
              rx={3}
              fill={colour}
              fill-opacity={0.3}
              stroke={palette.outline}
            />
          </svg>
          {name}
        </span>
      ))}
      {shifts && (
        <span>
          <span class="open">▲</span>
          <span class="blocked">▼</span> change from the prior
        </span>
      )}
    </>
  );
}

function NetworkView() {
  const [scene] = useTrait<Scene>("scene");
  const [selected, setSelected] = useTrait<string | null>("selected");
  const [selectedArc, setSelectedArc] = useTrait<Arc | null>("selected_arc");
  const [placed, setPlaced] = useTrait<Record<string, Point>>("positions");
  const [beliefs, setBeliefs] = useTrait<boolean>("beliefs");
  const [mode, setMode] = useTrait<Mode>("mode");
  const [between, setBetween] = useTrait<string[]>("between");
  const [chosenPath, setChosenPath] = useState<Path>();
  const findings = useFindings(scene);
  const link = useGraphLink();
  const search = useSearch(scene.layout.boxes, find);
  const root = useRef<HTMLDivElement>(null);
  const palette = usePalette();

  const nodes = useMemo(() => new Map(scene.nodes.map((node) => [node.name, node])), [scene]);
  const positions = useMemo(() => new Map(Object.entries(placed)), [placed]);
  const place = scene.nodes.findIndex(({ name }) => name === selected);
  const node = scene.nodes[place];
  const arc = scene.arcs.find((a) => a.source === selectedArc?.[0] && a.target === selectedArc[1]);
  const barsLayout = beliefs && scene.barsLayout;
  const listed = beliefs && !barsLayout;
  const { evidence, forced, byNode } = findings;
  const paths = useMemo(
    () =>
      mode === "paths" && between.length === 2
        ? separation(scene.nodes, between, named(evidence), named(forced))
        : null,
    [scene, mode, between, evidence, forced],
  );

  const marks = useMemo(() => {
    const shown = chosenPath && paths?.paths.includes(chosenPath) ? [chosenPath] : paths?.paths;
    let emphasis = plain;
    if (search.marks) emphasis = ofSearch(search.marks);
    else if (mode === "paths") emphasis = ofPaths(between, shown, byNode);
    else if (mode === "blanket" && node) emphasis = ofBlanket(scene, node);
    return marksOf(scene, emphasis, byNode);
  }, [scene, search.marks, mode, between, paths, chosenPath, node, byNode]);

  const body = useCallback(
    (box: Box) => (
      <Bars
        box={box}
        node={nodes.get(box.name) as Node}
        belief={byNode.get(box.name) as NodeBelief}
      />
    ),
    [nodes, byNode],
  );

  function select(name: string | null, part?: Element) {
    const state = part?.closest<SVGElement>("[data-state]")?.dataset.state;
    if (name !== null && state) return findings.toggle(name, +state);
    if (mode !== "paths") return setSelected(name);
    if (name === null) return;
    const others = between.filter((end) => end !== name);
    setBetween(
      others.length < between.length ? others : [...(others.length < 2 ? others : []), name],
    );
  }

  function find(name: string) {
    select(name);
    setSelectedArc(null);
    link.seek(name);
  }

  function showBeliefs(show: boolean) {
    setBeliefs(show);
    if (!scene.barsLayout) return;
    setPlaced({});
    link.setCamera(null);
  }

  function deselect() {
    setSelected(null);
    setSelectedArc(null);
    setBetween([]);
  }

  function onDownload(format: "svg" | "png") {
    const cards = scene.nodes.map(({ card: [width, height] }, k) => ({
      ...(scene.layout.boxes[k] as Box),
      width,
      height,
    }));
    if (root.current) download(format, root.current, palette, listed ? cards : [], body);
  }

  const panel = paths ? (
    <PathsPanel separation={paths} nodes={nodes} chosen={chosenPath} onChoose={setChosenPath} />
  ) : mode === "paths" ? null : arc ? (
    <ArcPanel arc={arc} />
  ) : (
    node && (
      <NodePanel
        {...{ node, nodes, findings }}
        wording={scene.layout.boxes[place]?.wording}
        table={scene.model.tables[place] as Packed}
      />
    )
  );

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears its controls' keys
    <div ref={root} tabIndex={-1} onKeyDown={onKeys({ Escape: Boolean(panel) && deselect })}>
      <Toolbar
        search={search.field}
        mode={mode}
        bars={beliefs}
        onMode={setMode}
        onBars={showBeliefs}
        onDownload={onDownload}
      />
      {(beliefs || findings.any) && <FindingsBar arcs={scene.arcs} {...{ nodes, findings }} />}
      <div class={listed ? "stage listed" : "stage"}>
        <Graph
          label="Bayesian network. Arrow keys go from node to node, and Enter selects."
          layout={barsLayout || scene.layout}
          body={barsLayout ? body : undefined}
          minHeight={listed ? 440 : undefined}
          maxHeight={barsLayout ? 760 : 600}
          {...{ ...marks, link, positions, selectedArc }}
          selected={mode === "paths" ? null : selected}
          onSelect={select}
          onSelectArc={setSelectedArc}
          onMove={(all) => setPlaced(Object.fromEntries(all))}
        >
          <Legend
            scene={scene}
            paths={mode === "paths"}
            shifts={Boolean(barsLayout && findings.any && findings.answer.probabilities)}
          />
        </Graph>
        {listed && (
          <Cards
            nodes={scene.nodes}
            boxes={scene.layout.boxes}
            matches={search.marks}
            onSelect={find}
            {...{ findings, selected }}
          />
        )}
      </div>
      <div class="panel">{panel || <p class="muted">{HINTS[mode]}</p>}</div>
    </div>
  );
}

export default mount(NetworkView, style);
