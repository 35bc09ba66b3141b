"""What the notebooks' prose says of their results.

Each function takes a notebook's variables, after its cells and solutions have run. It maps the gist
of each claim to whether it holds. The prose may be worded freely, but must have the same figures.
"""

import math
from types import SimpleNamespace

import numpy as np

import bnwidget as bn


def near(value, target, within):
    return bool(np.all(np.abs(np.asarray(value) - target) <= within))


def pairs(arcs):
    return set(map(frozenset, arcs))


def tour(n):
    sizes = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    net, joined = n.fit.network_, pairs(n.fit.network_.arcs)
    unmeasured = n.penguins[sizes].isna().all(axis=1)
    sureness, female = n.sexes.max(axis=1), n.light_adelies.loc["female"]
    return {
        "344 penguins of three species": (len(n.penguins), n.penguins.species.nunique())
        == (344, 3),
        "two birds have no measurements": unmeasured.sum() == 2,
        "the sex of 11 is unknown": len(n.sexes) == 11,
        "species is joined to the measurements and the island": joined
        >= pairs(("species", other) for other in [*sizes, "island"]),
        "sex is joined to the mass and the bill": joined
        >= pairs(("sex", size) for size in sizes if size != "flipper_length_mm"),
        "the bird is very probably a Chinstrap": net.query("species", n.bird)["Chinstrap"] > 0.85,
        "for most measured birds one sex is far likelier": sureness[~unmeasured].median() > 0.8,
        "the others stay near 50:50": near(sureness[unmeasured], 0.5, 0.1),
        "two in three are female, clear of a half": near(female["estimate"], 2 / 3, 0.04)
        and female["low"] > 0.5,
        "a male is heavier than a female of its species": n.heavier.loc["mean", "low"] > 0
        and "species" in n.heavier.attrs["adjusted_for"],
    }


def clicking(n):
    asia, lung, doing = n.asia, n.seeing_and_doing["lung"], n.seeing_and_doing
    unmoved = np.isclose(n.verdicts["P(smoke)"], n.verdicts["P(smoke) with tub too"])
    paths = asia.paths("tub", "smoke").paths
    return {
        "255 free numbers": math.prod(map(len, asia.states.values())) - 1 == 255,
        "These tables take 18": sum(table[..., 1:].size for table in asia.tables.values()) == 18,
        "from 5.5% to 14.8% on the patient's story, and to 72.4%": near(
            n.visit["lung"].iloc[[0, 2, 3]], [5.5, 14.8, 72.4], 0.01
        ),
        "made bronchitis *less* likely": n.visit["bronc"].diff().iloc[-1] < 0,
        "from 48.9% back to 5.5%": list(n.rivals["lung"]) == [5.5, 5.5, 48.9, 5.5],
        "Each path has a collider, so both are blocked": [bool(p.colliders) for p in paths]
        == [True, True],
        "just where it was": list(unmoved) == list(n.verdicts["d-separated"]),
        "Observing `lung` blocks that path again": list(unmoved) == [True, False, True],
        "from 5.5% to 7.0%. Causing it leaves lung cancer at 5.5%": near(lung, [5.5, 7, 5.5], 0.05),
        "Both make the patient short of breath": doing["dysp"].iloc[1:].min() > 75,
        "falls from 48.9% to 37.1%": list(n.travel["lung"]) == [48.9, 37.1],
        "No, yes and no": n.answers == [False, True, False],
        "Only 50% recover with the drug, against 70%": near(n.seen, [0.5, 0.7], 1e-9),
        "cure 65%, against 55%": near(n.done, [0.65, 0.55], 1e-9),
        "Three of Asia's arcs are dashed": pairs(asia.cpdag.reversible)
        == pairs([("asia", "tub"), ("smoke", "lung"), ("smoke", "bronc")]),
    }


def missing_data(n):
    right = (n.means - n.truth).abs() < 0.015
    extra_gaps = n.gaps_by_age.loc["old"] - n.gaps_by_age.loc["young"]
    lost = [table["income"].isna().mean() for table in n.surveys.values()]
    pooled = n.pooled.iloc[0]
    return {
        "The true share is 40%": near(n.truth, 0.4, 1e-9),
        "All three lose about 40%": near(lost, 0.4, 0.03),
        "the two ages lose about the same share": near(extra_gaps["MCAR"], 0, 0.05),
        "the old have more gaps under both": extra_gaps[["MAR", "MNAR"]].min() > 0.1,
        "is right only under MCAR": list(right.loc["Drop rows"]) == [True, False, False],
        "Under MAR it finds about 30%": near(n.means.loc["Drop rows", "MAR"], 0.3, 0.015),
        "is wrong even under MCAR": not right.loc["Fill in the mode"].any(),
        "is right under MCAR and MAR": right.loc["Learn a network", ["MCAR", "MAR"]].all(),
        "Under MNAR all three are wrong": not right["MNAR"].any(),
        "about 2% of the rows": near(len(n.wide.dropna()) / len(n.wide), 0.02, 0.007),
        "The pooled estimate is near 40%": near(pooled["estimate"], 0.4, 0.03),
        "larger than one copy": pooled["std_error"] > 1.1 * np.sqrt(n.variances[0]),
        "40% needs about 70% in the gaps, far more than MAR expects": near(
            np.interp(0.4, n.doubt["estimate"], n.doubt["assumed"]), 0.7, 0.04
        )
        and n.doubt.loc[0, "assumed"] < 0.4,
        "informative gaps bring all three near 40%": near(n.answers["estimate"], 0.4, 0.025),
        "only the MNAR survey is corrected": [
            bool(fit.result_.selections) for fit in n.corrected.values()
        ]
        == [False, False, True],
        "income alone gives about 20%": near(n.alone, 0.2, 0.02),
        "That makes 30%": near(n.by_hand, 0.3, 1e-9),
        "The truth is 73%": near(n.old_owners["truth"], 0.73, 0.005),
        "the draws come close": near(n.old_owners["drawn"], 0.73, 0.05),
        "give over 85%": n.old_owners["likeliest"] > 0.85,
        "less than 37%": n.without_age["Learn a network"] < 0.37,
        "between about 12% and 52%": near(n.bounds, [0.12, 0.52], 0.025),
    }


def step_by_step(n):
    up, down = n.links["smoke → bronc"], n.links["bronc → dysp"]
    answers = n.judged.drop(columns="KL divergence")
    errors, kl = answers - answers.loc["truth"], n.judged["KL divergence"]
    printed = n.judge(n.printed.network_)
    return {
        "about 6% of the rows": near(len(n.table.dropna()) / len(n.table), 0.06, 0.012),
        "Most of the tree's pairs": len(pairs(n.tree.arcs) & pairs(n.asia.arcs)) >= 4,
        "all its arcs are dashed": not n.tree.cpdag.directed,
        "take some arcs *on trial*": any(
            "on trial" in change.reason.lower()
            for step in n.fit.history_
            for change in step.changes
        ),
        "closer to Asia than the tree": bn.shd(n.fit.network_, n.asia) < bn.shd(n.tree, n.asia),
        "over a thousand come out differently": n.fit.history_[-1].cells_changed > 1000,
        "from 30% to 77%": near(
            n.draw.loc["yes", ["from the parent", "from the blanket"]], [0.3, 0.77], 0.005
        ),
        "about 67 percentage points": near(down["complete table"], 67, 3),
        "Both repairs keep the link from the parent": near(up, up["complete table"], 4),
        "Only the blanket keeps the link": near(down.iloc[2], down["complete table"], 4),
        "loses nearly half of it": 0.5 < down.iloc[1] / down["complete table"] < 0.6,
        "within a few points of the truth": near(errors.loc["blanket"], 0, 0.04),
        "understates both, and": errors.loc["parents"].max() < -0.06,
        "many times as large": kl["parents"] > 5 * kl["blanket"],
        "gives cancer 10%, and the blanket makes it certain": near(
            [n.lung_from_parents, n.lung_from_blanket], [0.1, 1], 1e-9
        ),
        "For `xray` and `dysp`": n.same == ["xray", "dysp"],
        "about one such patient": round(n.expected) == 1,
        "it too understates both": all(
            printed[q] < answers.loc["truth", q] - 0.06 for q in answers
        ),
    }


def against_em(n):
    """Its verdicts on the paper are worded by its own cells. These are the other statements."""
    shd = n.switched.scores.groupby("learner")["shd"].mean()
    arcs = n.grid.scores.groupby(["learner", "rows"])["arcs"].mean()
    mcar, mnar = (n.grids[how].scores.groupby("rows")["kl"].mean() for how in ["mcar", "mnar"])
    return {
        "37 nodes and 46 arcs": (len(n.alarm.nodes), len(n.alarm.arcs)) == (37, 46),
        "every dependence gets weaker": n.kept["Random fill"].max() < 0.7,
        "its link to its children stays weak": (n.kept["BN-GS as printed"] < n.kept["BN-GS"]).all(),
        "does more, but each change helps, and the two together are best": list(
            shd.sort_values().index
        )
        == ["both", "scored search only", "blanket repair only", "as printed"],
        "far more than ALARM's 46 arcs": arcs["BN-GS as printed", 500] > 2 * 46,
        "the KL divergence heads for 0": mcar[8000] < mcar[1000] / 3,
        "that part of the error stays": 3 * mcar[8000] < mnar[8000] < mnar[1000],
    }


def dynamic(n):
    """Like the one before, it words its verdicts on the paper in its own cells."""
    runs = [transfer.traces[0] for transfer in n.fixed["GSS"].transfers_]
    verdict, class_counts = n.verdict, {len(t.classes) for t in n.noise.transfers_}
    simulated = verdict.loc[["ALARM", "Asia"], "held-out gain, nats a row"]
    observed = set(n.gss.columns)
    return {
        "five waves": n.gss["year"].nunique() == 5,
        "keeps hopping between them": not all(run.settled for run in runs),
        "reports many changes that never happened": n.false_changes["as printed"].sum() > 20,
        "the default hardly any": n.false_changes["default"].sum() <= 2,
        "part of the gain is the answer leaking back": (
            verdict["our gain %"] - verdict["gain %, class hidden"]
        ).mean()
        > 1,
        "nothing for H to add inside a slice": simulated.max() < 0.02,
        "No distinct groups are found": "No distinct groups" in n.survey.summary(),
        "the learner takes many small classes": len(n.survey.transfers_[0].classes) > 5,
        "joins them into five groups": len(n.survey.groups_) == 5,
        "Both are true, and there is no other": n.panel.slice(2022).lagged
        == (("job", "job"), ("job", "pay"))
        and not n.panel.slice(2022).arcs,
        "no arcs and one class": class_counts == {1}
        and not any(set(arc) <= observed for wave in n.noise.slices_ for arc in wave.network.arcs),
    }


def survey(n):
    gaps, difference = n.raw.isna().mean(), n.difference.loc["yes"]
    return {
        "13,583 students": len(n.raw) == 13_583,
        "labels, order and gaps come with the file": n.raw["sleep"].cat.ordered
        and n.raw["sleep"].astype(object).equals(n.answers["sleep"].astype(object)),
        "about 30% of the rows have a gap": near(n.raw.isna().any(axis=1).mean(), 0.3, 0.01),
        "race has the most gaps": gaps.idxmax() == "race",
        "most Hispanic students have no race recorded": n.race_gaps["hispanic"] > 0.5,
        "few others lack one": n.race_gaps["not"] < 0.1,
        "the links of short sleep are small": 0 < n.of_sleep["size"].max() < 0.2,
        "ours wins on both counts": list(n.held_out["verdict"]) == ["best", "worse"] * 2,
        "its accuracy is modest": n.held_out.loc[("accuracy", "ours"), "mean"] < 0.6,
        "short sleep grows with every grade": n.by_grade["estimate"].is_monotonic_increasing,
        "by over ten points, well clear of 0": difference["low"] > 0.1,
        "about 9% have no answer on sleep": near(gaps["sleep"], 0.09, 0.005),
        "the share rests on the assumption about the gaps": n.doubt.tipping_point is not None,
        "the difference shrinks but keeps its sign": 0 < n.worst_case < difference["estimate"],
        "the two networks are equal": n.repeated.network_ == n.saved.network_,
    }


CLAIMS = {
    "01": tour,
    "02": clicking,
    "03": missing_data,
    "04": step_by_step,
    "05": against_em,
    "06": dynamic,
    "07": survey,
}


def judged(number, variables):
    """Each claim of the notebook with this number, and whether it holds."""
    claims = CLAIMS[number](SimpleNamespace(**variables))
    return {words: bool(holds) for words, holds in claims.items()}
