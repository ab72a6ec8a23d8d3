import os

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, and their matrices are small: BLAS threads would only get in each other's way.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def plant(tmp_path):
    from tests.plant import Plant  # imports numpy, so not before the threads are set

    plant = Plant(tmp_path)
    yield plant
    plant.site.db.close()


@pytest.fixture
def calibrated(plant):
    plant.calibrate()
    return plant


@pytest.fixture
def changed(calibrated):
    """An episode is open for the samples `changed.new`."""
    from tests.plant import CHANGES, material

    calibrated.new = material(30, "n", CHANGES[0])
    calibrated.log(calibrated.new)
    calibrated.learn()
    return calibrated


@pytest.fixture
def updated(changed):
    """Version 2 has learnt it from three reference values."""
    changed.answer(changed.new, count=3)
    changed.learn()
    return changed
