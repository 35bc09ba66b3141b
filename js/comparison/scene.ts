// Made by bnwidget/views/scenes/comparison.py.
import type { Layout } from "../shared/graph/geometry";
import type { Marks } from "../shared/graph/marks";
import type { Kind } from "../shared/kinds";
import type { Tone } from "../shared/theme";

export type Mode = "side" | "overlay" | "errors";

/** The name of a kind for each two join codes, ours first; null where there is nothing to draw. */
export interface Ruling {
  kinds: Record<string, Kind>;
  table: (string | null)[][];
}

/** A learner's graphs, or the truth as a history of one step. */
export interface History {
  name: string;
  letter: string;
  tone: Tone;
  seed?: number;
  phases?: string[];
  /** For each iteration, one digit a pair: its join code. Zeros at the end may be left off. */
  steps: string[];
  /** A learner's last step again, with the directions that its links decide. */
  decided?: string;
  /** How a learner's last graph is drawn. */
  result?: Marks;
}

export interface Cell {
  mean: string;
  /** How far behind the leader, with its interval. */
  distance: string;
  verdict: "best" | "tie" | "worse" | "untested";
  runs: number[];
}

export interface Metric {
  title: string;
  hint: string;
  /** One for each learner. */
  cells: Cell[];
}

export interface Scene {
  layout: Layout;
  /** The nodes that any graph joins, as places in `layout.boxes`. */
  pairs: [number, number][];
  rulings: { truth: Ruling; peer: Ruling; maxBadges: number };
  learners: History[];
  truth: History | null;
  headline: string;
  metrics: Metric[];
  notes: string[];
}
