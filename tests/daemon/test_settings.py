import pytest

from tests.daemon.harness import logged, running, steps
from tests.plant import material, spectrum_text
from tests.waiting import until


def save(plant, text):
    plant.write("new.toml", text).replace(plant.config)


def test_changed_settings_take_effect_and_go_on_record_without_a_restart(calibrated):
    with running(calibrated) as daemon:
        save(calibrated, '[results]\nfolder = "out"\n[products.default.properties.protein]\nhigh = 1')
        (calibrated.root / "out").mkdir(exist_ok=True)
        until(lambda: any("protein.high from None to 1" in line for line in daemon.said))
        calibrated.measure(material(1))
        until(lambda: daemon.shown and list(calibrated.root.glob("out/*.csv")))
    assert daemon.shown[0].predictions[0].specification == "out"


@pytest.mark.parametrize(
    "broken", ["watch = ", "wacth = 'x'", "database = 'other.db'", "[products.default.properties.oil]"]
)
def test_broken_settings_are_an_alarm_and_the_old_ones_stay(calibrated, broken):
    with running(calibrated):
        save(calibrated, broken)
        until(calibrated.alarms)
        calibrated.measure(material(1))
        until(lambda: logged(calibrated))
        save(calibrated, "")
        until(lambda: not calibrated.alarms())
    assert steps(calibrated, "settings") == ["raised", "cleared"]


def test_another_folder_is_watched_without_a_restart(calibrated):
    calibrated.write("second/a.csv", spectrum_text(material(1).spectra[0]))
    with running(calibrated):
        save(calibrated, 'watch = "second"')
        until(lambda: logged(calibrated) == ["a"])
