from dataclasses import replace

import numpy as np
import pytest

from monitor.chemometrics import updating
from monitor.demo.polyols import PROPERTY
from tests.polyol_site import calibrated, samples, with_second_family


def confirmed(seed, bias=0.0):
    return updating.confirm(with_second_family(), 1, samples(5, seed, family=2, bias=bias))[
        PROPERTY
    ].confirmed


def test_an_honest_domain_is_confirmed_and_a_wrong_one_refuted():
    assert sum(confirmed(seed) for seed in range(10, 110)) >= 98
    assert not any(confirmed(seed, bias=1.2) for seed in range(10, 110))


def test_a_property_without_later_values_gets_no_verdict():
    later = replace(samples(2, seed=2, family=2), values={PROPERTY: np.full(2, np.nan)})
    assert updating.confirm(with_second_family(), 1, later) == {}


def doubt(span, *arguments):
    model, _ = calibrated()
    domain = replace(
        model.domains[0], predictors={"y": replace(model.domains[0].predictors[PROPERTY], span=span)}
    )
    return updating.doubt(replace(model, domains=(domain,)), "y", *arguments)


@pytest.mark.parametrize("factor", [10, 0.1, 100])
@pytest.mark.parametrize(
    ("span", "value", "result"),
    [
        ((7.6, 9.7), 8.5, (8.4, 0.2)),
        ((7.6, 9.7), 8.5, (6.9,)),
        ((7.6, 9.7), 8.5, ()),
        ((8, 18), 12, (30,)),
        ((1.5, 7.5), 6.5, (6.2,)),
        ((0.9, 50), 4, (4.5, 2)),
        ((0.9, 50), 40, (35,)),
        ((-60, -20), -40, (-45,)),
    ],
)
def test_a_slipped_decimal_point_is_held_and_the_true_value_is_not(span, value, result, factor):
    assert doubt(span, value, *result) is None
    assert f"y is {value * factor:g}, but" in doubt(span, value * factor, *result)


def test_new_material_may_lie_outside_the_calibration():
    assert doubt((28, 58), 110, 70) is None
    assert doubt((28, 58), 400, 390) is None
    assert doubt((28, 58), 400, 50) == "y is 400, but the calibration spans 28 to 58"


def test_a_bias_passes_on_to_the_control_chart_and_another_samples_value_does_not():
    assert doubt((28, 58), 42, 40, 0.4) is None
    assert doubt((28, 58), 57, 35, 0.4) == "y is 57, but its spectrum gives 35 ± 0.4"
