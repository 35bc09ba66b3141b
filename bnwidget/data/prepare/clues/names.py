"""What a column's name suggests, with its values where the name is not enough."""

import datetime
import re
from typing import Literal

import numpy as np
import pandas as pd

from bnwidget.data.labels import FEW_LEVELS
from bnwidget.data.prepare.profile import Profile
from bnwidget.data.variable import Variable

_ID = re.compile(r"\b(id|uuid|guid|seqn|caseid|pid|hhid|serial|rownames|unnamed)\b")
_GROUP = re.compile(r"\b(subject|person|patient|participant|respondent|household|hid|school|firm)$")
_QUANTITY = re.compile(
    r"\b(age|time|t|date|day|week|month|year|yr|quarter|period|hour|minute|duration|dose|weight"
    r"|height|length|size|area|dist|distance|price|income|wage|pay|cost|amount|score|pop|count"
    r"|n)s?\b"
)
_UNIT = re.compile(r"\b(v?psu|sdmvpsu)( id)?$")
_STRATUM = re.compile(r"\b(stratum|strata|vstrat|ststr|sdmvstra)( id)?$")
_CODE = re.compile(
    r"\b((zip|post|postal)?code|zip|plz|fips|icd|isco|naics|sic|occ|occup|occupation|beruf"
    r"|industry|birthplace|bpl|pob|flight|state|county|country|region|district)( \d+)?$"
)
_COUNT = re.compile(
    r"n|(freq|frequency|frequencies|counts?|cases|number|observed|n obs|anzahl|häufigkeit"
    r"|effectifs?|fréquence|frecuencia|frequência|frequenza|aantal|antal|人数|频数|度数)"
)
_WAVE = re.compile(
    r"((survey|study|interview|data) )?(wave|round|cycle|sweep|year|yr|ballot|version|welle|jahr"
    r"|vague|année|ola|año|essround)( (no|number|id))?"
)
_YEARS = re.compile(r"(19[5-9]|20[0-9])\d([-/_]\d{2,4})?")
_BIRTH = re.compile(r"birth|born|yob|cohort|geb|naiss|nac")
_SURVEY_WEIGHT = re.compile(
    r"\b(wt(mec|int|saf|ss|fin|fa)\w*|(per|hh|fnl|llcp|asec|pw|pwss)(wt|wgt)|p?wgtp|pspwght"
    r"|(p|d|an)weight|(survey|svy|samp(le|ling)?|design|household|rep(licate)?) ?(weight|wt|wgt)s?"
    r")\b"
)
_ANY_WEIGHT = re.compile(r"^((person|final|post) ?)?(weights?|wts?|wgt|wght)( \d+)?$")
_DATE = re.compile(
    r"\d{1,4}([/.-])\d\d?\1\d{1,4}|\d\d?[ -][A-Za-z]{3}[ -]\d\d|\d\d?(:\d\d)+(?!:?\d)"
)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, pd.Period)


def design_part(name: str) -> Literal["unit", "stratum"] | None:
    """Whether a name is that of a sampling unit or of a stratum."""
    words = _words(name)
    return "unit" if _UNIT.search(words) else "stratum" if _STRATUM.search(words) else None


def is_id(name: str) -> bool:
    return bool(_ID.search(_words(name)))


def is_group(name: str) -> bool:
    return bool(_GROUP.search(_words(name)))


def is_quantity(name: str) -> bool:
    return bool(_QUANTITY.search(_words(name)))


def is_code(name: str) -> bool:
    return bool(_CODE.search(_words(name)))


def is_count(name: str) -> bool:
    return bool(_COUNT.fullmatch(_words(name)))


def holds_years(profile: Profile) -> bool:
    return profile.numeric and 1500 < profile.numbers.min() <= profile.numbers.max() < 2100


def is_wave(variable: Variable) -> bool:
    """Whether a variable says in which wave of a survey a row was asked."""
    words = _words(variable.name)
    if _WAVE.fullmatch(words):
        return True
    dated = all(_YEARS.fullmatch(str(state)) for state in variable.states)
    return dated and not _BIRTH.search(words)


def is_time(profile: Profile) -> bool:
    """Dates, times and durations, or many texts that start like them."""
    first = profile.distinct[:50]
    # A few may have an unknown day.
    dated = sum(isinstance(value, str) and bool(_DATE.match(value)) for value in first)
    if profile.levels > FEW_LEVELS and dated > 0.8 * len(first):
        return True
    return all(isinstance(value, _TIMES) for value in first)


def may_be_weight(profile: Profile) -> bool:
    """Numbers that could serve as weights, under a name such as `weight` or `WTMEC2YR`."""
    words = _words(profile.name)
    named = _SURVEY_WEIGHT.search(words) or _ANY_WEIGHT.search(words)
    return bool(named and profile.numeric and profile.numbers.min() >= 0 < profile.numbers.max())


def is_weight(profile: Profile) -> bool:
    """Tell survey weights from body weights: they average 1, or are large and far apart."""
    if not may_be_weight(profile):
        return False
    if _SURVEY_WEIGHT.search(_words(profile.name)):
        return True
    if profile.observed < profile.rows or (profile.whole and profile.levels <= FEW_LEVELS):
        return False
    mean = np.average(profile.numbers, weights=profile.counts)
    spread = np.sqrt(np.average((profile.numbers - mean) ** 2, weights=profile.counts))
    return bool(abs(mean - 1) < 0.1 or (mean > 500 and spread > 0.4 * mean))


def _words(name: str) -> str:
    """`respondentID` and `respondent_id` both give "respondent id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).lower()
