"""One-way ANOVA, and Tukey's test as letters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from string import ascii_letters

import numpy as np

ALPHA = 0.05
METHOD = (
    "One-way ANOVA, then Tukey's HSD test (Tukey-Kramer where n differs), which assume normal "
    "errors of equal variance. Groups that share a letter do not differ significantly "
    f"(α = {ALPHA}); a marks the highest mean. A group of one run is not tested."
)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    difference: float  # first minus second
    p: float


@dataclass(frozen=True)
class Significance:
    f: float
    p: float
    df_between: int
    df_within: int
    pairs: tuple[Pair, ...]
    letters: Mapping[str, str]


def compact_letters(names: Sequence[str], differing: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Two names share a letter exactly when they do not differ. The first name gets `a`."""
    sets = {frozenset(names)}
    for pair in differing:
        split = {s - {name} if s.issuperset(pair) else s for s in sets for name in pair}
        sets = {s for s in split if not any(s < other for other in split)}
    ordered = sorted(sets, key=lambda s: sorted(map(names.index, s)))
    lettered = list(zip(ascii_letters[: len(ordered)], ordered, strict=True))
    return {name: "".join(letter for letter, s in lettered if name in s) for name in names}


def significance(groups: Mapping[str, Sequence[float]]) -> Significance | None:
    """None unless two groups have replicates, and some replicates differ from one another."""
    tested = {name: values for name, values in groups.items() if len(values) > 1}
    varies = any(np.ptp(values) > 1e-12 * np.abs(values).max() for values in tested.values())
    if len(tested) < 2 or not varies:
        return None
    from scipy.stats import f_oneway, tukey_hsd

    names = list(tested)
    anova, tukey = f_oneway(*tested.values()), tukey_hsd(*tested.values())
    pairs = tuple(
        Pair(names[i], names[j], float(tukey.statistic[i, j]), float(tukey.pvalue[i, j]))
        for i, j in combinations(range(len(names)), 2)
    )
    by_mean = sorted(names, key=lambda name: -fmean(tested[name]))
    return Significance(
        float(anova.statistic),
        float(anova.pvalue),
        len(names) - 1,
        sum(map(len, tested.values())) - len(names),
        pairs,
        compact_letters(by_mean, [(p.first, p.second) for p in pairs if p.p < ALPHA]),
    )
