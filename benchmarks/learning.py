"""Accuracy and speed of learning: `python -m benchmarks.learning [PART ...]`.

The parts "speed" and "width" run R's bnlearn beside bnwidget, and only when RSCRIPT names it:

    micromamba create -y -p ~/r-bnlearn -c conda-forge r-bnlearn
    RSCRIPT=~/r-bnlearn/bin/Rscript python -m benchmarks.learning speed width
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

import bnwidget as bn
from benchmarks.cases import Case
from benchmarks.features import survey

HERE = Path(__file__).parent
LEARNERS = {
    "bngs": bn.BNGS(),
    "bngs-effort-3": bn.BNGS(effort=3),
    "bngs-dependency": bn.BNGS(adjust="dependency"),
    "bngs-paper": bn.BNGS.as_printed(),
    "bngs-paper-blanket": bn.BNGS(adjust="dependency", epsilon=0.01),
    "sem": bn.StructuralEM(),
}
UNTUNED = [
    "asia:1000:0.3", "sachs:1500:0.3:mar", "survey:5000:0.2", "child:500:0.1",
    "alarm:10000:0.3:mar", "insurance:1000:0.3:mar", "hepar2:5000:0.1", "water:2000:0.3",
]  # fmt: skip


def learn(name, table):
    """A network, and the seconds that learning it took, compilation aside."""
    if name in LEARNERS:
        learner = LEARNERS[name].clone(random_state=0, progress=False)
        learner.fit(table.iloc[:200, :6]).fit(table)
        return learner.network_, learner.seconds_
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        np.savetxt(Path(folder, "sizes.txt"), [len(table[v].cat.categories) for v in table], "%d")
        command = [os.environ["RSCRIPT"], HERE / "bnlearn.R", name.removeprefix("bnlearn-"), folder]
        seconds = float(subprocess.check_output(command))
        return bn.read_network(Path(folder, "learned.bif")), seconds


def measure(cases, learners, seeds):
    rows = []
    for name in cases:
        for seed in seeds:
            case = Case(name, seed)
            for learner in learners:
                network, seconds = learn(learner, case.table)
                rows.append((name, learner, seed, *case.scores(network), seconds))
    return pd.DataFrame(rows, columns=["case", "learner", "seed", "shd", "kl", "seconds"])


def means(runs):
    return runs.groupby(["case", "learner"], sort=False)[["shd", "kl", "seconds"]].mean()


def with_r(peer):
    if "RSCRIPT" not in os.environ:
        print(f"Without RSCRIPT, {peer} is left out.")
    return [peer] if "RSCRIPT" in os.environ else []


def accuracy(args):
    """Against the best recorded peer of each case, which ran on seeds 1 to 3."""
    best = pd.read_csv(HERE / "peers.csv").groupby("case")[["shd", "kl"]].min()
    for learner in args.learners:
        ours = means(measure(best.index, [learner], args.seeds)).droplevel("learner")
        print(ours.join(best.add_suffix(" of best peer")).round(3).to_string())
        shd, kl = ours.shd.sum(), np.exp(np.log(ours.kl / best.kl).mean())
        print(f"{learner}: summed SHD {shd:.1f}, {shd / best.shd.sum():.3f} of the best peer's")
        print(f"{learner}: KL {kl:.3f} of the best peer's, as a geometric mean")


def untuned(_):
    """Sizes, shares and seeds on which no default was chosen."""
    runs = measure(UNTUNED, ["bngs", "sem", *with_r("bnlearn-pnal-tabu")], [101, 102, 103])
    print(means(runs).unstack().round(3).to_string())


def speed(_):
    peers = [*with_r("bnlearn-sem-tabu"), *with_r("bnlearn-pnal-tabu")]
    found = means(measure(["alarm:4000:0.2"], ["bngs", "sem", *peers], [1]))
    print(found.assign(speed=found.seconds.max() / found.seconds).round(3).to_string())


def width(_):
    cases = ["andes:5000:0.2", "pigs:2000:0.2"]
    print(means(measure(cases, ["bngs", *with_r("bnlearn-pnal-tabu")], [1])).round(3).to_string())


def cores(_):
    """One core and then two, in turns. It needs Linux."""
    table, seconds, graphs = survey(5000, 80), {1: [], 2: []}, set()
    allowed = sorted(os.sched_getaffinity(0))
    for count in (1, 2) * 3:
        os.sched_setaffinity(0, allowed[:count])
        network, taken = learn("bngs", table)
        seconds[count].append(taken)
        graphs.add(network.arcs)
    os.sched_setaffinity(0, allowed)
    one, two = map(np.median, seconds.values())
    print(f"{one:.1f} s and {two:.1f} s: {one / two:.2f} times; {len(graphs)} distinct graph")


def steadiness(_):
    print("SHD by seed:", *measure(["alarm:4000:0.4"], ["bngs"], range(1, 11)).shd)


def noise(args):
    """Tables of 8 independent columns, of 2 to 5 states, in which no arc is found."""
    for learner in args.learners:
        for share, awkward in [(0.2, False), (0.5, False), (0.2, True), (0.5, True)]:
            clean = 0
            for seed in range(100):
                rng = np.random.default_rng([seed, 1])
                table = pd.DataFrame(rng.integers(rng.integers(2, 6, 8), size=(2000, 8)))
                table = table.mask(
                    rng.random(table.shape) < [0.9 if awkward else share, *[share] * 7]
                )
                if awkward:
                    table.iloc[:1000, 1] = table.iloc[1000:, 2] = np.nan
                fit = LEARNERS[learner].clone(random_state=seed, progress=False).fit(table)
                clean += not fit.network_.arcs
            extra = ", one column 90% empty, two never seen together" * awkward
            print(f"{learner}, {share:.0%} missing{extra}: {clean} of 100")


def rows(_):
    truth = bn.datasets.network("alarm")
    for count in (10_000, 100_000, 1_000_000):
        table = bn.hide(truth.sample(count, random_state=1), 0.2, random_state=2)
        network, seconds = learn("bngs", table)
        print(f"{count:>9,} rows: {seconds:5.1f} s, SHD {bn.shd(network, truth)}")
    tracemalloc.start()
    learn("bngs", table)
    print(f"Peak memory above the table: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def real(_):
    """Held-out log-likelihood and the log-loss of hidden cells, on the bundled real tables."""
    no_arcs = bn.BNGS(knowledge=bn.Knowledge(max_parents=0))
    learners = {"bngs": bn.BNGS(), "sem": bn.StructuralEM(), "frequencies": no_arcs}
    for name in ("penguins", "yrbss", "acs12", "gss"):
        scores = bn.compare(bn.datasets.table(name), learners=learners, progress=False).scores
        found = scores.groupby("learner", sort=False)[["log_likelihood", "log_loss"]].mean()
        print(name, found.round(3).to_string(), sep="\n")


def first(_):
    """A whole process that fits the demo table, with an empty cache of kernels and a full one."""
    program = (
        "import bnwidget as bn; fit = bn.BNGS(random_state=0, progress=False);"
        "print(fit.fit(bn.datasets.table('yrbss')).seconds_)"
    )
    with tempfile.TemporaryDirectory() as cache:
        for label in ("first process", "later process"):
            started, env = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
            fit = float(subprocess.check_output([sys.executable, "-c", program], env=env))
            print(f"{label}: fit {fit:.1f} s, with imports {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    parts = [accuracy, untuned, speed, width, cores, steadiness, noise, rows, real, first]
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(by_name), help=", ".join(by_name))
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=["bngs"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()
    for name in args.parts:
        print(f"\n== {name}", flush=True)
        by_name[name](args)
