"""A result's main findings, in plain words."""

from bnwidget.answers.questions.answer import joined
from bnwidget.dynamic import reading
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.evaluate.comparison import Comparison
from bnwidget.evaluate.verdicts import METRICS, in_words
from bnwidget.learn.learner import Learner
from bnwidget.learn.result import Link
from bnwidget.views.draw.labels import counted
from bnwidget.views.gaps import informative_gaps
from bnwidget.views.links import FIRM_PRESENCE, described, is_doubtful, is_forced, links_of
from bnwidget.views.results import Result

_MOST = 5


def findings(result: Result) -> list[str]:
    if isinstance(result, Comparison):
        return _of_comparison(result)
    partial = ["The fit was stopped early, so all of this is provisional."] * result.partial_
    if isinstance(result, TransferDBN):
        return partial + _through_time(result)
    return partial + _of_fit(result)


def _of_fit(fit: Learner) -> list[str]:
    net, links = fit.network_, links_of(fit)
    own = [link for link in links or () if link.in_network]
    found = [link for link in own if not is_forced(link)]
    firm = sorted((link for link in found if not is_doubtful(link)), key=lambda link: -link.size)
    said = [described(link, net.variables) for link in firm[:_MOST]]
    if own:
        said.append(_tally(own))
    if links is None:
        why = "was not resampled" if fit.partial_ else "was saved without its links"
        said.append(f"This fit {why}, so nothing here says how sure its arcs are.")
    said += filter(None, [informative_gaps(fit)])
    if alone := [node for node in net.nodes if not net.markov_blanket(node)]:
        said.append(f"No link was found for {joined(alone)}.")
    return said


def _tally(arcs: list[Link]) -> str:
    forced, doubtful = sum(map(is_forced, arcs)), sum(map(is_doubtful, arcs))
    kinds = {
        f"firm (found in {FIRM_PRESENCE:.0%} of resamples or more)": len(arcs) - forced - doubtful,
        "doubtful": doubtful,
        "forced by a rule": forced,
    }
    parts = [f"{n:,} {'is' if n == 1 else 'are'} {kind}" for kind, n in kinds.items() if n]
    by_data = sum(link.decided and not link.rule for link in arcs)
    by_rules = sum(link.decided for link in arcs) - by_data
    return (
        f"Of the network's {counted(len(arcs), 'arc')}, {joined(parts)}. "
        f"The data decide the direction of {by_data or 'none'}"
        f"{f', and rules that of {by_rules}' * bool(by_rules)}. "
        "A link is an association that the other variables do not explain; it need not be a cause."
    )


def _of_comparison(comparison: Comparison) -> list[str]:
    found = []
    for name, rows in comparison.verdicts.groupby("metric", sort=False):
        metric = METRICS[str(name)]
        gaps = [
            f" {row['learner']} is {distance}."
            for row in rows.to_dict("records")
            if (distance := metric.distance(row["behind"], row["low"], row["high"]))
        ]
        found.append(f"{metric.title} ({metric.hint}): {in_words(rows)}.{''.join(gaps)}")
    if len(comparison.fits) > 1:
        found.append(f"The learners dispute {counted(len(comparison.disputed), 'arc')}.")
    return found


def _through_time(dbn: TransferDBN) -> list[str]:
    moves = reading.largest_moves(dbn)
    found = [f"The share with {answer} went from {move}." for answer, move in moves]
    found = found or [reading.NO_SHIFT]
    if dbn.id_ is not None:
        return [*found, *_lagged(dbn), *dbn.notes_]
    changes = reading.spelt_changes(dbn, "→")
    found += [f"In {c.time}, the arc {arc} {c.kind}." for c, arc in changes[:_MOST]]
    if more := len(dbn.changes_[_MOST:]):
        found.append(f"The timeline marks {counted(more, 'further change')} of an arc.")
    return [*found, *["No arc appears or vanishes."] * (not dbn.changes_), *dbn.notes_]


def _lagged(dbn: TransferDBN) -> list[str]:
    lagged = dbn.slices_[1].lagged
    lasting = [source for source, target in lagged if source == target]
    crossing = [f"{source} → {target}" for source, target in lagged if source != target]
    if more := len(crossing[_MOST:]):
        crossing[_MOST:] = [f"{more} more"]
    said = {
        "A person's last value predicts their next for {}.": lasting,
        "From one slice to the next run the arcs {}.": crossing,
    }
    found = [sentence.format(joined(names)) for sentence, names in said.items() if names]
    return found or ["No arc joins one slice to the next."]
