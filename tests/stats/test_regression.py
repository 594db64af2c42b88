import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from notelens.stats.intervals import holm
from notelens.stats.regression import Separated, fit_logistic

TRUE = np.array([-1.0, 0.8, 0.4])


def study(random, size):
    """The model is too eager in the second group, so its own labels give the wrong odds."""
    x = np.c_[np.ones(size), random.random(size) < 0.5, random.normal(size=size)]
    truth = random.random(size) < expit(x @ TRUE)
    return x, truth, expit(4 * truth - 2.5 + 1.5 * random.normal(size=size) + 2 * x[:, 1])


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_weighted_and_clustered_fits_equal_statsmodels():
    random = np.random.default_rng(0)
    x, truth, _ = (np.repeat(each, 3, axis=0) for each in study(random, 1500))
    x[:, 2] = 2000 + 10 * x[:, 2]  # as a year is, far from 0
    writers, weights = np.arange(4500) // 3, random.choice([2.0, 9.0], 4500)
    ours = fit_logistic(x, truth, weights, writers)
    model = sm.GLM(truth * 1.0, x, sm.families.Binomial(), var_weights=weights)
    theirs = model.fit(cov_type="cluster", cov_kwds={"groups": writers})
    np.testing.assert_allclose(ours.estimate, theirs.params, rtol=1e-6)
    np.testing.assert_allclose(ours.high - ours.low, np.diff(theirs.conf_int())[:, 0], rtol=0.01)
    np.testing.assert_allclose(np.log(ours.p), np.log(theirs.pvalues), rtol=0.05)


def test_it_agrees_with_ppi_python_and_is_no_wider():
    ppi = pytest.importorskip("ppi_py")
    x, truth, scores = study(np.random.default_rng(1), 12_000)
    coded = np.arange(12_000) < 2000
    ours = fit_logistic(x, truth, coded * 6.0, np.arange(12_000), scores)
    given = (x[coded], truth[coded] * 1.0, scores[coded], x[~coded], scores[~coded])
    low, high = ppi.ppi_logistic_ci(*given, alpha=0.05)
    assert (np.abs(ours.estimate - (low + high) / 2) < (high - low) / 4).all()
    assert (ours.high - ours.low < high - low).all() and (ours.high - ours.low > 0.7 * (high - low)).all()


def test_intervals_cover_and_narrow_although_the_errors_depend_on_the_covariate():
    random, covered, widths = np.random.default_rng(2), [], []
    for _ in range(300):
        x, truth, scores = study(random, 1000)
        chance = np.where(scores > 0.5, 0.3, 0.15)
        weights = (random.random(1000) < chance) / chance
        best, alone = (fit_logistic(x, truth, weights, np.arange(1000), each) for each in (scores, None))
        covered.append((best.low < TRUE) & (best.high > TRUE))
        widths.append((best.high - best.low) / (alone.high - alone.low))
    assert np.mean(covered, axis=0).min() >= 0.93 and np.mean(widths, axis=0).max() < 0.8
    assert fit_logistic(x, scores > 0.5, np.ones(1000), np.arange(1000)).low[1] > TRUE[1]


@pytest.mark.parametrize("column", [1, 2])
def test_separation_names_its_column(column):
    x, truth, _ = study(np.random.default_rng(0), 400)
    truth = truth & (x[:, 1] == 0) if column == 1 else x[:, 2] > 0.3
    with pytest.raises(Separated) as raised:
        fit_logistic(x, truth, np.ones(400), np.arange(400))
    assert raised.value.column == column


def test_holms_correction_equals_statsmodels():
    p_values = np.random.default_rng(0).random(20) ** 4
    np.testing.assert_allclose(holm(p_values), multipletests(p_values, method="holm")[1])
