from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint, proportions_ztest

from notelens.stats.shares import Units, difference, estimate_share


def study(random, size, coded, rates=(0.3,), noise=1.0):
    truth = random.random((size, len(rates))) < rates
    scores = 1 / (1 + np.exp(2 - 4 * truth - noise * random.normal(size=truth.shape)))
    return Units(truth, (np.arange(size) < coded) * size / coded, np.arange(size), scores)


def counted(hits, size, first=0):
    return estimate_share(Units(np.arange(size)[:, None] < hits, np.ones(size), first + np.arange(size)))


def test_a_simple_sample_alone_gives_wilsons_interval_or_for_few_counts_the_exact_one():
    hits = np.arange(41)
    share = counted(hits, 40)
    exact, wilson = (proportion_confint(hits, 40, method=method) for method in ("beta", "wilson"))
    expected = np.where((hits < 5) | (hits > 35), exact, wilson)
    np.testing.assert_allclose([share.low, share.high], expected, atol=1e-9)


def test_estimates_and_intervals_agree_with_ppi_python():
    ppi = pytest.importorskip("ppi_py")
    units = study(np.random.default_rng(0), 30_000, 3000, noise=2)
    share = estimate_share(units)
    given = (units.truth[:3000, 0].astype(float), units.scores[:3000, 0], units.scores[3000:, 0])
    # ppi-python averages the scores of the uncoded units only, so its weight is ours times their share.
    weight = share.slope[0] * 0.9
    assert share.estimate == pytest.approx(ppi.ppi_mean_pointestimate(*given, lam=weight), abs=1e-12)
    assert share.estimate == pytest.approx(ppi.ppi_mean_pointestimate(*given), abs=2e-4)
    np.testing.assert_allclose([share.low, share.high], ppi.ppi_mean_ci(*given, alpha=0.05), atol=5e-4)


def test_the_variance_is_that_of_resampling_whole_writers():
    random = np.random.default_rng(0)
    writers = np.repeat(np.arange(2000), 4)
    truth = random.random(8000) < random.beta(0.5, 1, 2000)[writers]
    scores, coded = 0.5 * truth + 0.5 * random.random(2000)[writers], writers < 400
    share = estimate_share(Units(truth[:, None], coded * 5.0, writers, scores[:, None]))
    errors = (truth - share.slope * scores) * coded
    resampled = [
        share.slope[0] * np.average(scores, weights=times) + np.average(errors, weights=times * coded)
        for times in random.multinomial(2000, np.full(2000, 1 / 2000), 1500)[:, writers]
    ]
    assert np.linalg.norm(share.influence) == pytest.approx(np.std(resampled), rel=0.06)


@pytest.mark.parametrize("case", ["good", "biased", "reversed", "unequal"])
def test_intervals_cover_common_and_rare_labels_whatever_the_model(case):
    random, covered = np.random.default_rng(1), []
    for _ in range(300):
        units = study(random, 1000, 150, rates=(0.4, 0.1, 0.03, 0.005))
        if case == "biased":  # blind to a fifth of the study, and too eager elsewhere
            units = replace(units, scores=units.scores**0.3 * (random.random((1000, 1)) < 0.8))
        elif case == "reversed":
            units = replace(units, scores=1 - units.scores)
        elif case == "unequal":
            chance = np.where(units.scores[:, 0] > 0.5, 0.3, 0.08)
            units = replace(units, weights=(random.random(1000) < chance) / chance)
        share, truth = estimate_share(units, finite=True), units.truth.mean(axis=0)
        covered.append((share.low <= truth) & (truth <= share.high))
    assert np.mean(covered, axis=0).min() >= 0.93


def test_a_good_model_narrows_the_interval_and_a_useless_one_does_not_widen_it():
    random = np.random.default_rng(0)
    units = study(random, 5000, 300)
    good, useless, alone = (
        estimate_share(replace(units, scores=scores))
        for scores in (units.scores, random.random((5000, 1)), None)
    )
    assert good.high - good.low < 0.6 * (alone.high - alone.low)
    assert useless.high - useless.low < 1.02 * (alone.high - alone.low)


def test_a_census_is_exact_about_itself():
    share = estimate_share(study(np.random.default_rng(0), 50, 50), finite=True)
    assert share.low == share.estimate == share.high


def test_differences_are_newcombes_for_independent_groups():
    gap, low, high, p = difference(counted(120, 400), counted(60, 300, first=400))
    theirs = confint_proportions_2indep(120, 400, 60, 300, method="newcomb")
    assert gap == pytest.approx(0.1)
    np.testing.assert_allclose([low[0], high[0]], theirs)
    assert p == pytest.approx(proportions_ztest([120, 60], [400, 300])[1], abs=1e-3)


def test_writers_in_both_groups_are_compared_with_themselves():
    paired, apart = (difference(counted(120, 400), counted(100, 400, first)) for first in (0, 400))
    assert paired[2] - paired[1] < 0.5 * (apart[2] - apart[1])
