"""Every public feature, on a small, a wide and a long table: `python -m benchmarks.features`.

The tables are simulated here, and no default was chosen on them. Each feature is run on the small
table first, so that no figure includes compilation. A feature that repeats the whole fit is left
out where that would take minutes.

`--first` gives the CPU seconds of each feature's first call on the small table, compiling included,
after one fit in a fresh install. The target is 5 s. A forecast and a timeline follow their own fit.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import bnwidget as bn
from tests.network.oracle import questionnaire

SHAPES = {"small": (500, 8), "wide": (5000, 80), "long": (1_000_000, 12)}
FIT, WAVES = "BNGS.fit", "TransferDBN.fit, 3 waves"


def survey(rows, columns):
    """Measurements, ratings, labels and flags, each following two earlier ones; 15% are gaps."""
    rng = np.random.default_rng(columns)
    hidden, table = [rng.normal(size=rows)], {}
    for k in range(columns):
        causes = (hidden[j] for j in rng.integers(max(0, k - 8), k + 1, size=2))
        value = sum(causes) + 1.3 * rng.normal(size=rows)
        hidden.append(value := value / value.std())
        table[f"q{k}"] = [
            lambda v: (50 + 10 * v).round(1),
            lambda v: np.digitize(v, [-1.2, -0.4, 0.4, 1.2]) + 1,
            lambda v: np.array(["low", "middle", "high"])[np.digitize(v, [-0.5, 0.7])],
            lambda v: pd.array(v > 0.5),
        ][k % 4](value)
    df = pd.DataFrame(table)
    return df.mask(rng.random(df.shape) < 0.15)


def features(df, folder, refits=True):
    """Each feature as a function. Any of them can be the first to be called."""
    csv, quiet = folder / "table.csv", {"random_state": 0, "progress": False}
    df.to_csv(csv, index=False)
    waves = df.assign(wave=np.arange(len(df)) % 3)
    fit = cache(lambda: bn.BNGS(**quiet).fit(df))
    dbn = cache(lambda: bn.TransferDBN(**quiet).fit(waves, time="wave"))
    dense = questionnaire(100, 5, [4, 5, 6])
    bif, saved, page = folder / "net.bif", folder / "fit.json", folder / "page.html"
    command = [Path(sys.executable).with_name("bnwidget"), "report", csv, "-o", page]

    def net():
        return fit().network_

    quick = {
        "read_table": lambda: bn.read_table(csv),
        "prepare": lambda: bn.prepare(df),
        "missingness": lambda: bn.missingness(df),
        FIT: fit,
        "links": lambda: fit().links(),
        "fit.query, the first": lambda: fit().query("q2", {"q0": 55}),
        "fit.query, the next": lambda: fit().query("q3", {"q1": 2}),
        "effect": lambda: fit().effect("q4", "q0"),
        "sensitivity": lambda: fit().sensitivity("q2"),
        "fit.predict_proba": lambda: fit().predict_proba(df, "q2"),
        "fit_tables": lambda: bn.fit_tables(df, net().arcs),
        "marginals": lambda: net().marginals({"q1": 2}),
        "a sampled query, on a dense network": lambda: dense.query("q3", {"q99": 0}),
        "log_likelihood": lambda: net().log_likelihood(df),
        "predict": lambda: net().predict(df, "q2"),
        "sample": lambda: net().sample(len(df), random_state=0),
        "impute": lambda: fit().impute(),
        "imputations(2)": lambda: fit().imputations(2, random_state=0),
        "save and read BIF": lambda: (net().save(bif), bn.read_network(bif)),
        "save and load a fit": lambda: (fit().save(saved), bn.load(saved)),
        "NetworkView to HTML": lambda: bn.NetworkView(net()).to_html(page),
        "RepairStepper to HTML": lambda: bn.RepairStepper(fit()).to_html(page),
        "open a Workbench": lambda: bn.Workbench(df).close(),
        "save_figure": lambda: bn.save_figure(net(), folder / "net.pdf"),
        "report": lambda: bn.report(fit(), page),
    }
    slow = {
        "bnwidget report (shell)": lambda: subprocess.run(command, check=True, capture_output=True),
        "StructuralEM.fit": lambda: bn.StructuralEM(**quiet).fit(df),
        'BNGS(adjust="dependency").fit': lambda: bn.BNGS(adjust="dependency", **quiet).fit(df),
        'BNGS(gaps="informative").fit': lambda: bn.BNGS(gaps="informative", **quiet).fit(df),
        "BNGS.as_printed().fit": lambda: bn.BNGS.as_printed(**quiet).fit(df),
        "NetworkImputer": lambda: bn.NetworkImputer(random_state=0).fit_transform(df),
        "arc_strength(2)": lambda: fit().arc_strength(2, random_state=0),
        "compare(folds=2) to HTML": lambda: bn.compare(df, folds=2, progress=False).to_html(page),
        "compare_groups": lambda: bn.compare_groups(df, "q3", **quiet),
        WAVES: dbn,
        "forecast": lambda: dbn().forecast(df, time=0),
        "TimelineView to HTML": lambda: bn.TimelineView(dbn()).to_html(page),
    }
    return quick | slow if refits else quick


def seconds(feature, clock):
    started = clock()
    feature()
    return clock() - started


def timed(name):
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for title, feature in features(survey(*SHAPES[name]), Path(folder), name != "long").items():
            found[title] = seconds(feature, time.perf_counter)
            print(f"{name}: {title} {found[title]:.2f}", file=sys.stderr)
    return found


def cpu_time():
    return sum(os.times()[:4])  # with that of subprocesses


def first_calls(folder):
    """Each feature runs in a fork of the process that made the first fit, with only its kernels."""
    each, kernels = features(survey(*SHAPES["small"]), folder), os.environ["NUMBA_CACHE_DIR"]
    print(f"{seconds(each.pop(FIT), cpu_time):5.2f}  the first fit", flush=True)
    shutil.copytree(kernels, folder / "kernels")
    for title, feature in each.items():
        if not os.fork():
            if title in ("forecast", "TimelineView to HTML"):
                each[WAVES]()
            print(f"{seconds(feature, cpu_time):5.2f}  {title}", flush=True)
            os._exit(0)
        os.wait()
        shutil.rmtree(kernels)
        shutil.copytree(folder / "kernels", kernels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--first", action="store_true", help="time first calls in a fresh install")
    parser.add_argument("--in-folder", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.in_folder:
        first_calls(args.in_folder)
    elif args.first:
        with tempfile.TemporaryDirectory() as folder:
            again = [sys.executable, "-m", "benchmarks.features", "--in-folder", folder]
            subprocess.run(again, env=os.environ | {"NUMBA_CACHE_DIR": f"{folder}/new"}, check=True)
    else:
        timed("small")
        table = pd.DataFrame({name: timed(name) for name in args.tables})
        print(table.round(2).to_string(na_rep=""))
