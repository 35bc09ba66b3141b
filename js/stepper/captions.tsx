// What each step does, in plain words.
import { counted } from "../shared/format";
import type { Frame } from "./replay";
import type { Kind, Phase, Scene, Stage } from "./scene";

const STAGE_NAMES: Record<Stage, string> = {
  fill: "Fill",
  tree: "Tree",
  repair: "Repair",
  search: "Adjust",
  add: "Add",
  direct: "Direct",
  delete: "Delete",
  result: "Result",
};

const PHASE_NAMES: Partial<Record<Phase, string>> = {
  exploring: "Exploring",
  finishing: "Finishing",
  last: "Last pass",
};

export const DONE: Record<Kind, string> = { add: "added", remove: "removed", reverse: "reversed" };

const inLoop = (stage: Stage) => !["fill", "tree", "result"].includes(stage);

export function titleOf(scene: Scene, { stage, iteration }: Frame): string {
  const titles: Record<Stage, string> = {
    fill: "Fill the gaps at random",
    tree: "Draw a first graph",
    repair: scene.sampler ? "repair the gaps" : "estimate the gaps",
    search: "adjust the arcs",
    add: "add arcs",
    direct: "direct the arcs",
    delete: "delete arcs",
    result: scene.partial ? "The network when the fit was stopped" : "The learned network",
  };
  return `${inLoop(stage) ? `Iteration ${iteration}: ` : ""}${titles[stage]}`;
}

function repairOf(scene: Scene, { iteration, cells = 0 }: Frame): string {
  const changed = `${cells.toLocaleString("en")} of ${counted(scene.gaps, "gap")} changed${scene.measured ? " their state or bin" : ""}.`;
  if (!scene.sampler) {
    return `EM spreads each gap over its states, by their probabilities under the present network. In one draw from those, ${changed}`;
  }
  return scene.iterations[iteration]?.dependsOn === "parents"
    ? `Each gap is drawn again, given the values of its parents in the same row. ${changed}`
    : `Each gap is drawn again, given its Markov blanket in the same row: its parents, its children and their other parents. ${changed}`;
}

function tallyOf({ changes }: Frame): string {
  const counts = Object.entries(DONE).flatMap(([kind, done]) => {
    const count = changes.filter((change) => change.kind === kind).length;
    return count ? [`${count} ${done}`] : [];
  });
  return counts.length ? `Arcs: ${counts.join(", ")}.` : "No arc changed.";
}

function searchOf(scene: Scene, { phase, onTrial }: Frame): string {
  switch (phase) {
    case "exploring":
      return `A search explores graphs for the repaired table.${onTrial.length ? ` It keeps ${counted(onTrial.length, "arc")} on trial, only so that the next repair heeds what the observed cells hint at.` : ""}`;
    case "finishing":
      return "The search now settles, with no trials: an arc stays only if the observed rows bear it out.";
    case "last":
      return "The graph has settled. One last pass keeps its order and takes a broader score, which affords weaker parents too, so a jump in arcs is normal here.";
    default:
      return `A search looks for the arcs that best explain the ${scene.sampler ? "repaired table" : "expected counts"}.`;
  }
}

function explanationOf(scene: Scene, frame: Frame): string {
  const { stage, arcs, iteration } = frame;
  if (!scene.gaps && (stage === "fill" || stage === "repair")) {
    return "This table has no gaps, so it stays as it is.";
  }
  switch (stage) {
    case "fill":
      return `The table has ${counted(scene.gaps, "gap")}. With no graph yet, each gets a random guess that ignores the rest of its row.`;
    case "tree":
      return `Unless a starting graph was given, it is the tree that joins the columns which tell most about each other. It has ${counted(arcs.length, "arc")}.`;
    case "repair":
      return repairOf(scene, frame);
    case "search":
      return `${searchOf(scene, frame)} ${tallyOf(frame)}`;
    case "add":
      return `Two columns are joined if they still depend on each other once the nodes between them are known. ${tallyOf(frame)}`;
    case "direct":
      return `Where knowing a third column makes two others dependent, both arcs point into it. The other arcs follow from that, or take the direction that scores better. ${tallyOf(frame)}`;
    case "delete":
      return `An arc goes if its ends are independent once the nodes between them are known. ${tallyOf(frame)}`;
    case "result":
      return `${counted(arcs.length, "arc")} after ${counted(iteration, "iteration")}.${scene.result.arcs.some(({ hollow }) => hollow) ? " Where an arrowhead is open, the data do not decide its direction." : ""}${arcs.length ? " Point at an arc for what is known of it." : ""}`;
  }
}

export function Caption({ scene, frame }: { scene: Scene; frame: Frame }) {
  const stages = [...new Set(scene.steps.map((step) => step.stage))];
  const phases = [...new Set(scene.iterations.map(({ phase }) => phase))].filter(
    (phase) => PHASE_NAMES[phase],
  );
  const pills = (shown: Stage[]) =>
    shown.map((stage) => (
      <span key={stage} class={stage === frame.stage ? "stage now" : "stage"}>
        {STAGE_NAMES[stage]}
      </span>
    ));
  return (
    <div class="caption">
      <h3>{titleOf(scene, frame)}</h3>
      <div class="stages" aria-hidden="true">
        {pills(["fill", "tree"])}
        <span class="loop" title="Repeated in each iteration">
          {pills(stages.filter(inLoop))}↻
          {phases.map((phase) => (
            <span
              key={phase}
              class={inLoop(frame.stage) && phase === frame.phase ? "phase current" : "phase"}
            >
              {PHASE_NAMES[phase]}
            </span>
          ))}
        </span>
        {pills(["result"])}
      </div>
      <p aria-live="polite">{explanationOf(scene, frame)}</p>
    </div>
  );
}
