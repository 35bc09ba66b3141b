"""Numbers that name things and measure nothing: IDs, and codes such as occupations."""

import numpy as np

from bnwidget.data.labels import FEW_LEVELS
from bnwidget.data.prepare.clues import names
from bnwidget.data.prepare.clues.groups import Groups
from bnwidget.data.prepare.clues.neighbours import Neighbours
from bnwidget.data.prepare.profile import Profile

# With fewer than these, groups are categories and not people or households.
_MANY_GROUPS = 30


def is_id(profile: Profile) -> bool:
    """A value for each row: under an ID's name, or whole numbers too dense to be without ties."""
    if (profile.numeric and not profile.whole) or profile.levels <= 2:
        return False
    if names.is_id(profile.name):
        return profile.levels == (profile.observed if profile.levels > FEW_LEVELS else profile.rows)
    if not (profile.levels == profile.rows > FEW_LEVELS and profile.numeric):
        return False
    return bool(np.ptp(profile.numbers) < max(1.2 * profile.rows, profile.rows**2 / 50))


def is_repeated_id(profile: Profile, others: Neighbours) -> bool:
    """A value for each person or household, of whom there are many, with a few rows each."""
    if (profile.numeric and not profile.whole) or profile.levels <= FEW_LEVELS:
        return False
    counts = profile.counts
    even = bool(np.mean(counts == counts.max()) > 0.8)
    worded = not any(map(str.isdigit, "".join(map(str, profile.distinct[:50]))))
    if worded and not even:  # Such as parties or species.
        return False
    if names.is_id(profile.name):
        return even or profile.levels >= _MANY_GROUPS or profile.observed < 5 * profile.levels
    if profile.levels < _MANY_GROUPS or counts.mean() < 1.5 or names.is_quantity(profile.name):
        return False
    if counts.mean() > profile.levels:
        return False
    if names.is_group(profile.name):
        return True
    if profile.numeric:
        is_plain = profile.numbers.min() >= 0 and not names.holds_years(profile)
        return is_plain and _number_groups(profile, Groups(profile, others), even)
    if not all(str(label)[-1].isdigit() for label in profile.distinct[:50]):
        return False
    groups = Groups(profile, others)
    return even or groups.have_waves or (groups.have_traits and not names.is_code(profile.name))


def _number_groups(profile: Profile, groups: Groups, even: bool) -> bool:
    """Tell people's numbers from a measurement of each person, a clock and a code."""
    if groups.are_sorted and (even or groups.have_waves or groups.have_traits):
        return True
    numbers = profile.histogram[0]
    steps = np.diff(numbers)
    # A measurement this dense would have ties, and they would join different people.
    if np.ptp(numbers) >= steps.min() * profile.levels**2 / 16:
        return groups.have_waves and not groups.are_named_otherwise
    # An occupation has traits too, such as its prestige.
    if groups.have_traits and (groups.have_waves or not names.is_code(profile.name)):
        return True
    is_regular = len(np.unique(steps)) <= 5
    if is_regular:
        return groups.have_waves and not groups.are_steps
    return even or groups.have_waves


def are_codes(profile: Profile, others: Neighbours) -> bool:
    """Whether whole numbers stand for categories, by their name or by how they are spread."""
    if not profile.whole or profile.numbers.min() < 0 or profile.observed < 2 * profile.levels:
        return False
    padded = profile.distinct.dtype == object and any(
        str(label).startswith("0") and str(label)[1:].isdigit() for label in profile.distinct
    )
    if names.is_quantity(profile.name):
        return False
    # A "party id" of 1 to 7 is a scale.
    hinted = padded or names.is_id(profile.name)
    if names.is_code(profile.name) or (hinted and profile.levels > FEW_LEVELS):
        return True
    if profile.levels <= 20 or profile.observed < 10 * profile.levels or names.holds_years(profile):
        return False
    return (_is_jagged(profile) or _is_scattered(profile)) and not others.follow(profile.name)


def _is_jagged(profile: Profile) -> bool:
    """Neighbouring values of a measurement are about as common, once rounding is allowed for."""
    numbers, counts = profile.histogram
    roundness = np.sum([numbers % step == 0 for step in (5, 10, 50, 100, 500, 1000)], axis=0)
    alike = counts[roundness == np.bincount(roundness).argmax()]
    logs = np.log(alike)
    jumps = np.abs(np.diff(logs))[alike[1:] + alike[:-1] >= 20]
    if len(jumps) < 15 or alike.sum() < 0.55 * counts.sum() or np.mean(counts == 1) > 0.3:
        return False
    return bool(np.mean(jumps > np.log(3)) > 0.4 and np.corrcoef(logs[1:], logs[:-1])[0, 1] < 0.3)


def _is_scattered(profile: Profile) -> bool:
    """Numbers of one length that all recur, with long empty stretches between them."""
    numbers, counts = profile.histogram
    same_length = len(str(int(numbers[0]))) == len(str(int(numbers[-1]))) > 2
    steps = np.diff(numbers)
    irregular = len(np.unique(steps)) > len(steps) / 3
    return bool(same_length and irregular and np.mean(counts == 1) < 0.1)
