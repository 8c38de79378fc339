"""The scenes of bench/cases/, whose answers are known in closed form."""

import pytest

from cases import GROUPS

SUPPORTED_GROUPS = ["core", "materials", "lights", "files", "fog", "caustics", "outputs"]

# Each traces millions of rays.
SLOW = {
    "glowing_box_sums_its_bounces",
    "every_white_layer_loses_no_energy",
    "alpha_holes_cost_no_bounce",
    "lens_blurs_by_its_aperture",
    "closed_box_lets_no_light_in",
    "mirror_doubles_a_point_light",
    "denoisers_halve_the_error_and_keep_the_mean",
}

CASES = [
    pytest.param(case, id=f"{group}-{case.__name__}", marks=[pytest.mark.slow] if case.__name__ in SLOW else [])
    for group in SUPPORTED_GROUPS
    for case in GROUPS[group]
]


@pytest.mark.parametrize("case", CASES)
def test_closed_form(photic, case):
    case(photic)
