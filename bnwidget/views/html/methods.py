"""What went into a result, in words: the facts at a report's head, and its methods paragraph."""

from collections import Counter
from collections.abc import Iterable

from bnwidget.answers.links import DECIDED_DIRECTION, DECIDED_PRESENCE, resample_count
from bnwidget.answers.questions.answer import capital, joined
from bnwidget.answers.resampling import KEPT_SHARE
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.evaluate.comparison import Comparison
from bnwidget.evaluate.verdicts import CONFIDENCE
from bnwidget.learn.bngs import BNGS, PRINTED_SETTINGS
from bnwidget.learn.knowledge import Knowledge
from bnwidget.learn.learner import Learner
from bnwidget.views.code import weights_of
from bnwidget.views.draw.labels import counted
from bnwidget.views.gaps import selections_of
from bnwidget.views.links import FIRM_PRESENCE, links_of
from bnwidget.views.results import Fit, Result, fits_of

_SCALES = {"category": "categorical", "rating": "ordinal", "measurement": "numeric"}
_DECIDED_IF = (
    f"if more than {DECIDED_PRESENCE:.0%} had the arc and more than {DECIDED_DIRECTION:.0%} of "
    "those agreed, unless it led into a corner of a triangle of such links"
)


def weights_in_words(fit: Fit) -> str:
    """Empty if there were none."""
    name, unnamed = weights_of(fit)
    if name is None and not unnamed:
        return ""
    source = "the given weights" if name is None else name
    return f"{source}, for an effective sample of {fit.fingerprint_.effective_rows:,.0f}"


def clusters_in_words(fit: Fit) -> str:
    """Empty if the rows were taken for independent."""
    return " within ".join(reversed(fit.preparation_.cluster))


def skips_in_words(fit: Fit) -> list[str]:
    asked: dict[str, list[str]] = {}
    for skip in fit.preparation_.skips:
        asked.setdefault(joined([gate for gate, _ in skip.conditions]), []).append(skip.column)
    return [f"{gates} decided who was asked {joined(own)}" for gates, own in asked.items()]


def rules_in_words(fit: Fit) -> list[str]:
    known = fit.knowledge or Knowledge()
    rules = [
        f"{joined([f'{a} → {b}' for a, b in arcs])} {'was' if len(arcs) == 1 else 'were'} {kind}"
        for kind, arcs in (("required", known.required), ("forbidden", known.forbidden))
        if len(arcs)
    ]
    if len(tiers := [joined(tier) for tier in known.tiers if len(tier)]) > 1:
        rules.append(f"no arc could run against the order {', then '.join(tiers)}")
    lone_tier = [name for tier in known.tiers for name in tier if len(known.tiers) == 1]
    groups = {
        "{} came first": known.first,
        "{} came before the rest": lone_tier,
        "{} came last": known.last,
        "no arc could lead into {}": known.roots,
    }
    rules += [rule.format(joined(group)) for rule, group in groups.items() if len(group)]
    if isinstance(fit, TransferDBN) and fit.fixed_:
        rules.append(f"{joined(fit.fixed_)} could not change within a person")
    if known.max_parents is not None:
        rules.append(f"no variable could have more than {counted(known.max_parents, 'parent')}")
    return rules


def methods(result: Result, data: str | None) -> str:
    fits = fits_of(result)
    first = next(iter(fits.values()))
    sentences = [*_table(first, data)]
    if isinstance(result, Comparison):
        sentences += [f"{name} was {_method(fit)}." for name, fit in fits.items()]
        sentences.append(_scoring(result))
    else:
        kind = "dynamic Bayesian" if isinstance(first, TransferDBN) else "Bayesian"
        sentences.append(f"A {kind} network was learned by {_method(first)}.")
        sentences += ["The fit was stopped before it had settled."] * first.partial_
        if isinstance(first, Learner):
            sentences += _families(first)
    assumed = {name: _of_gaps(fit) for name, fit in fits.items() if first.gap_overview().share}
    if len(set(assumed.values())) > 1:
        sentences += [f"For {name}, {words}" for name, words in assumed.items()]
    else:
        sentences += map(capital, set(assumed.values()))
    for name, fit in fits.items():
        if rules := rules_in_words(fit):
            whose = f" for {name}" * (len(fits) > 1)
            sentences.append(f"From prior knowledge{whose}, {'; '.join(rules)}.")
    if isinstance(result, Learner) and links_of(result) is not None:
        sentences += _links(result)
    elif isinstance(result, TransferDBN) and result._resampled():
        sentences.append(
            "To assess the directions within a slice, the search on all slices was repeated on "
            f"random subsamples of {KEPT_SHARE:.0%} of the data. A direction was called decided "
            f"{_DECIDED_IF}."
        )
    seed = result.seed if isinstance(result, Comparison) else result.seed_
    versions = first.libraries_
    software = f"bnwidget {versions['bnwidget']} under Python {versions['python']}"
    return " ".join([*sentences, f"The analysis used {software}, with random seed {seed}."])


def _table(fit: Fit, data: str | None) -> Iterable[str]:
    preparation, gaps = fit.preparation_, fit.gap_overview()
    roles = Counter(
        "numeric and cut into bins" if v.edges and v.scale != "measurement" else _SCALES[v.scale]
        for v in preparation.variables
    )
    kinds = ", ".join(f"{count} {kind}" for kind, count in roles.most_common())
    size = f"{counted(gaps.rows, 'row')} and {counted(len(preparation.variables), 'variable')}"
    yield f"The data{f' ({data})' * bool(data)} had {size} ({kinds})."
    if gaps.share:
        yield (
            f"Of the cells, {gaps.share:.1%} were missing, and {gaps.complete_rows:,} of the rows "
            "were complete. Incomplete rows were kept."
        )
    if skipped := list(dict.fromkeys(skip.column for skip in preparation.skips)):
        yield f"Where {joined(skipped)} had not been asked, that was coded as not applicable."
    if weights := weights_in_words(fit):
        yield f"Rows were weighted by {weights}."
    if clusters := clusters_in_words(fit):
        yield (
            f"Rows were clustered by {clusters}, and the evidence for each arc was discounted by "
            "its design effect."
        )


def _of_gaps(fit: Fit) -> str:
    at_random = "missing at random given the observed ones"
    columns = [selection.column for selection in selections_of(fit)]
    if getattr(fit, "gaps", None) != "informative":
        doubt = f", although the data suggested otherwise for {joined(columns)}" if columns else ""
        return f"values were assumed to be {at_random}{doubt}."
    model = (
        "each column's missingness was modelled by a logistic regression, in which its own value "
        "competed with the other columns."
    )
    if not columns:
        return f"{model} It prevailed in none, so values were taken to be {at_random}."
    return (
        f"{model} It prevailed for {joined(columns)}, whose missing values were drawn "
        f"accordingly; any others were taken to be {at_random}."
    )


def _families(fit: Learner) -> Iterable[str]:
    scales = {variable.scale for variable in fit.preparation_.variables}
    if fit.result_.bases is None:
        yield "Each variable was modelled by a table of probabilities given its parents."
        return
    regressions = {
        "measurement": "linear on normal scores for numeric variables",
        "rating": "ordinal logistic for ordinal ones",
        "category": "multinomial logistic for categorical ones",
    }
    kinds = joined([words for scale, words in regressions.items() if scale in scales])
    if "measurement" not in scales:
        kinds = kinds.replace("ones", "variables", 1)
    yield (
        f"Each variable was regressed on its parents ({kinds}), with curved terms where they "
        "improved the score."
    )
    if scales != {"measurement"}:
        yield (
            "Where neither a variable nor its parents were numeric, a table of probabilities was "
            "used instead if it scored better."
        )


def _links(fit: Learner) -> Iterable[str]:
    units = "clusters" if fit.preparation_.cluster else "rows"
    repaired = ", with their missing values drawn afresh" * bool(fit.n_gaps_)
    search = "the search was repeated"
    if not isinstance(fit, BNGS) or fit.adjust != "search":
        search = "a search over orderings was run"
    yield (
        f"To assess each link, {search} from the learned graph on "
        f"{resample_count(fit.n_rows_)} random subsamples of "
        f"{KEPT_SHARE:.0%} of the {units}{repaired}."
    )
    yield (
        f"A link was called firm if at least {FIRM_PRESENCE:.0%} of them had it, and its direction "
        f"decided {_DECIDED_IF}. An arc whose direction no collider or rule settled counted half "
        "each way."
    )
    yield (
        "Its size is the partial correlation of its two ends given the other parents of the arc's "
        "target, generalised to categorical variables and curved relations."
    )


def _method(fit: Fit) -> str:
    if isinstance(fit, TransferDBN) and fit.id_ is not None:
        return (
            "a variant of the BN-GS algorithm (Wang and Yuan, 2004), from each row beside the same "
            f"person's row in the slice before (matched on {fit.id_}), over the "
            f"{len(fit.times_)} slices of {fit.time_}"
        )
    if isinstance(fit, TransferDBN):
        classes = "shared by all slices" if fit.transfer == "pooled" else "learned in stages"
        return (
            f"the method of transfer variables (Wang, Wang and Xu, 2010), over the "
            f"{len(fit.times_)} slices of {fit.time_}, with latent classes {classes}"
        )
    if not isinstance(fit, BNGS):
        return (
            "structural EM (Friedman, 1997), which alternates between expected counts under the "
            "current network and a tabu search over graphs"
        )
    printed = all(getattr(fit, name) == value for name, value in PRINTED_SETTINGS.items())
    given = "Markov blanket" if fit.repair == "blanket" else "parents"
    adjust = (
        "a search over orderings of the variables under a Bayesian score"
        if fit.adjust == "search"
        else "tests of conditional independence"
    )
    return (
        f"{'' if printed else 'a variant of '}the BN-GS algorithm (Wang and Yuan, 2004), which "
        f"alternates between drawing each missing value given its {given} and adjusting the graph "
        f"by {adjust}"
    )


def _scoring(comparison: Comparison) -> str:
    if comparison.truth is None:
        clustered = next(iter(comparison.fits.values())).preparation_.cluster
        units = "clusters" if clustered else "rows"
        how = f"on held-out {units}, by {comparison.runs}-fold cross-validation"
        interval = "corrected resampled t intervals (Nadeau and Bengio, 2003)"
    else:
        how = f"against the true network, over {counted(comparison.runs, 'seed')}"
        interval = "paired t intervals"
    if comparison.runs == 1 or len(comparison.fits) == 1:
        return f"Scores were taken {how}."
    shared = ", Bonferroni-adjusted over the pairs of learners" * (len(comparison.fits) > 2)
    return f"Scores were taken {how}, and differences have {CONFIDENCE:.0%} {interval}{shared}."
