"""Figures that were computed independently of our references must earn the points."""

from functools import cache

import numpy as np
import pytest

from graders.checks.base import Known
from graders.portable.plain import to_plain
from tests.courses import shipped_release, verdict_on

release_of = cache(shipped_release)
FOUR_POINTS = {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]}
INTERVALS = {
    1: (364.709, 830.826),
    2: (140.015, 3142.08),
    3: (227.952, 751.592),
    4: (250.800, 1399.16),
}


@pytest.mark.parametrize(
    ("assignment", "name", "figure"),
    [
        ("least-squares", "tip_at_350", 37.9252),
        ("least-squares", "tip_weights", (0.641087, 0.0929156, 0.199454)),
        ("least-squares", "tip_errors", (1.08926, 1.06534)),
        ("least-squares", "standardised_weights", (3.02053, 0.828164, 0.192499)),
        ("least-squares", "quartic_error", 0.989666),
        ("least-squares", "quartic_at_350", 184890),
        ("least-squares", "day_intercepts", (0.908074, 0.839026, 0.998982)),
        ("least-squares", "degenerate_triplets", 3051),
        ("least-squares", "tips_plane_error", 0.552118),
        ("ridge", "outlier_county", "Palm Beach"),
        ("ridge", "r_squared", (0.751782, 0.571179, 0.679000, 0.865834)),
        ("ridge", "best_model", 4),
        ("ridge", "palm_beach_prediction", 592.377),
        ("ridge", "palm_beach_interval", INTERVALS[4]),
        ("ridge", "votes_beyond", 2007.84),
        ("prediction", "raw_gap", -0.397217),
        ("prediction", "adjusted_gap", -0.296511),
        ("prediction", "partialled_gap", -0.296511),
        ("prediction", "wage_r_squared", 0.440769),
    ],
)
def test_a_figure_from_data(assignment, name, figure):
    assert verdict_on(release_of(assignment), name, figure).right


@pytest.mark.parametrize(
    ("name", "numbers", "figure"),
    [
        ("quadratic_gradient", {"A": [[2, 1], [1, 3]], "x": [1, 1]}, (6, 8)),
        ("quadratic_hessian", {"A": [[2, 1], [1, 3]]}, [[4, 2], [2, 6]]),
        ("component_gradient", {"c": [1, 1, 2], "x": [1, 2]}, (4, 9)),
        ("error_gradient", {**FOUR_POINTS, "b": [0, 1]}, (-12, -34)),
        ("error_gradient", {**FOUR_POINTS, "b": [0.5, 1.4]}, (0, 0)),
        ("stationary_point", FOUR_POINTS, (0.5, 1.4)),
        ("coefficient_shift", FOUR_POINTS, (-0.5, 0.3)),
    ],
)
def test_a_classic_by_hand_figure(name, numbers, figure):
    check = release_of("matrix-calculus").assignment.checks[name]
    known = Known({key: np.array(value) for key, value in numbers.items()})
    assert check.judge(to_plain(figure), known).right


def test_the_data():
    assert len(release_of("least-squares").tables["tips"]) == 225
    votes = release_of("ridge").tables["votes"].set_index("County")
    assert (len(votes), *votes.loc["Palm Beach"]) == (67, 152846, 3407)


@pytest.mark.parametrize("chosen", INTERVALS)
@pytest.mark.parametrize("used", INTERVALS)
def test_the_interval_follows_the_chosen_model(chosen, used):
    ridge = release_of("ridge")
    bindings = ridge.bindings()
    verdict_on(ridge, "best_model", chosen, bindings)
    verdict = verdict_on(ridge, "palm_beach_interval", INTERVALS[used], bindings)
    assert verdict.right == (used in (chosen, 4))


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [((490.795, 714.984), "interval_for_the_mean"), (np.log(INTERVALS[4]), "left_in_logs")],
)
def test_an_interval_mistake_is_named(answer, mistake):
    assert verdict_on(release_of("ridge"), "palm_beach_interval", answer).mistake == mistake


@pytest.mark.parametrize(
    ("example", "right"),
    [
        (([1, 2, 3], [3, 0, 5]), False),
        (([1, 2, 3], [2, 0, 4]), True),
        ((np.array([1e-9, 2e-9, 3e-9]), (2e9, 0, 4e9)), True),
        (([-2, -1, 0, 1, 2], [1, -3, 0, 4, -2]), True),
        (([], []), False),
        (([-1, 1], [1, -1]), False),
        (([1, 2, 3], [2, 0]), False),
        (([1, 2, 3], [np.nan] * 3), False),
        (([1, 2, 3], [0, 0, 0]), False),
        (([0, 0, 0], [1, -2, 1]), False),
        (([2, 2, 2], [1, 5, 3]), False),
        (([1, 1, 1 + 2e-6], [1, 5, 3]), False),
        (([1, 2, 3], [2 + 1e-9, 4 - 2e-9, 6 + 1e-9]), False),
        (([1, 2, 3], [3e-12, 0, 5e-12]), False),
        (([1e-200, 2e-200, 3e-200], [1, -2, 1]), False),
    ],
)
def test_a_degenerate_example_does_not_slip_through(example, right):
    assert verdict_on(release_of("least-squares"), "balanced_example", example).right == right


def test_rounding_two_right_estimates_does_not_make_their_gap_zero():
    lab = release_of("ols-lab")
    bindings = lab.bindings()
    for name in ("theta_inverse", "theta_solve"):
        model = lab.assignment.checks[name].model_answer(bindings.known(name))
        assert verdict_on(lab, name, model, bindings).right
    assert verdict_on(lab, "gaps", (0, 0), bindings).credit == 0


@pytest.mark.parametrize(
    ("assignment", "name", "invented"),
    [
        ("ols-lab", "condition_numbers", (3e16, 8e15, 5e3)),
        ("ols-lab", "large_errors", np.random.default_rng(0).normal(0, 19_799**-0.5, size=200)),
        ("prediction", "noise_r_squared", (1, 0.5132, 0.0471)),
        ("prediction", "noise_adjusted", (0.0264, -0.0031)),
    ],
)
def test_a_plausible_invention_earns_nothing(assignment, name, invented):
    assert verdict_on(release_of(assignment), name, invented).credit == 0


def test_only_the_given_noise_perturbs_the_design():
    lab = release_of("ols-lab")
    known = lab.bindings().known("perturbed")
    noises = known["noise"], known["noise"].T, 0, 1
    verdicts = (verdict_on(lab, "perturbed", known["design"] + 1e-15 * noise) for noise in noises)
    assert [verdict.credit for verdict in verdicts] == [1, 0, 0, 0]


def test_noise_explains_about_p_over_n():
    release = release_of("prediction")
    sets = [release.bindings(at).known("noise_adjusted") for at in range(release.sets.count)]
    mean = np.mean([known["noise_r_squared"] for known in sets], axis=0)
    assert mean == pytest.approx([1, 0.5, 0.05], abs=0.04)


def test_every_best_plane_is_right_and_a_careless_cut_off_is_not():
    release = release_of("least-squares")
    module = release.assignment.solution.module

    def last_of_the_best(points, cut_off=1e-6):
        systems, heights, _ = module.triplets(points)
        kept = np.abs(np.linalg.det(systems)) > cut_off
        planes = np.linalg.solve(systems[kept], heights[kept])[::-1, :, 0]
        return min(planes, key=lambda plane: round(module.mae(plane, points), 9))

    assert verdict_on(release, "lad_plane", lambda points: last_of_the_best(points)).right
    assert not verdict_on(release, "lad_plane", lambda points: last_of_the_best(points, 0.5)).right
