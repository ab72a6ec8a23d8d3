import time
from dataclasses import replace

import pytest

from monitor.chemometrics.labelled import Labelled
from monitor.tui import letters
from monitor.workflows import amend
from storage.errors import StorageError
from tests.plant import CHANGES, material
from tests.shift import at_the_screen

AWKWARD = ["lot[b]7", "[red]x", "a\x1b[2Jb\x07", "試料🙂7", "x" * 200 + "42"]
SHOWN = ["lot[b]7", "[red]x", r"a\x1b[2Jb\x07", "試料🙂7", "xx42"]


def is_large(operator, words, scale=2):
    return all(line in operator.text for line in letters.large(words, "red", scale, 78).plain.splitlines())


async def test_an_empty_site_says_what_to_do_in_every_view(plant):
    async with at_the_screen(plant, daemon=False) as operator:
        await operator.see("NOT STARTED", "No model", "nirwatch calibrate")
        views = {"2": "None has been scanned", "3": "nothing to measure", "4": "There is no model yet"}
        for key, words in (views | {"5": "No results yet", "6": "Open alarms", "?": "95 % interval"}).items():
            await operator.press(key)
            await operator.see(words)


async def test_the_headline_follows_each_thing_that_happens(calibrated):
    calibrated.configure('[products.default.properties.protein]\nunit = "%"\ndecimals = 1\nhigh = 9')
    data = material(30)
    low, high = (data[[n]] for n in data.values["protein"].argsort()[[3, 18]])
    async with at_the_screen(calibrated) as operator:
        await operator.see("Scan a sample")
        (one,) = calibrated.log(low)
        digits = f"{one.predictions[0].value:.1f}"
        await operator.see("✓  Use the result", "± 0.1 %", "in spec ≤ 9")
        assert is_large(operator, digits)

        calibrated.log(high)
        await operator.see("OUT OF SPECIFICATION: protein", "◆ out of spec")

        (flagged,) = calibrated.log(material(1, "odd", CHANGES[0]))
        await operator.see("keep the sample", f"({flagged.predictions[0].value:.1f})", "✗ new variance")
        assert is_large(operator, "DO NOT USE")

        amend.amend(calibrated.site, [one.result.id])
        await operator.see(f"({digits})", "✗ amended")

        calibrated.log_file("[/a].csv", "1,2\n3,x\n")
        await operator.see("The newest file gave no result", "[/a].csv")
        assert is_large(operator, "NO RESULT")
        await operator.press("enter")
        await operator.see("No result", "Saved")


async def test_a_number_stops_looking_live_without_the_database_or_the_daemon(calibrated, monkeypatch):
    def fail():
        raise StorageError("The disk has gone.")

    calibrated.log(material(1))
    async with at_the_screen(calibrated) as operator:
        await operator.see("Use the result")
        monkeypatch.setattr(operator.app.desk.site.db, "head", fail)
        await operator.see("The database cannot be read", "The disk has gone.")
        assert is_large(operator, "NOT LIVE")
        monkeypatch.undo()
        await operator.see("Use the result")
        operator.beating.cancel()
        await operator.see("STOPPED since", "start `nirwatch run`")
        assert is_large(operator, "NOT LIVE")


async def test_the_cursor_keeps_its_row_as_results_arrive(calibrated):
    calibrated.log(material(3, "early"))
    async with at_the_screen(calibrated) as operator:
        await operator.see("early002")
        await operator.press("down", "down")
        calibrated.log(material(30, "later"))
        await operator.see("later029", "early001")
        await operator.press("enter")
        await operator.see("early001.csv", "Spectrum", "Version 1")
        await operator.press("escape", "escape")
        await operator.see("later028")


async def test_names_stay_text_in_tables_titles_dialogs_and_notices(calibrated):
    calibrated.log(replace(material(len(AWKWARD)), ids=tuple(AWKWARD)))
    async with at_the_screen(calibrated, (120, 30)) as operator:
        await operator.press("5")
        await operator.see(*SHOWN)
        await operator.press("enter")
        await operator.act("m", "Amend", "[/a]", "[/b]", "[/c]")
        await operator.see("xx42 is amended")
        await operator.press("escape", "1")
        await operator.see("─ [/a] ─")
        await operator.press("enter")
        await operator.see("e Enter value")
        await operator.press("e")
        await operator.fill("[/x]")
        await operator.see("reference value for [/a].", "'[/x]' is not a number")
        await operator.press("escape", "escape", "6")
        await operator.see("[/b]", "([/c])")
        assert all(line.isprintable() for line in operator.lines)


async def test_a_dozen_properties_and_two_products_fit_a_small_terminal(plant):
    plant.configure('[files]\npatterns = ["{product}-{sample}_{replicate}.*"]')
    data = material(60, "cal")
    names = ["[b]oil", "水分", *(f"property{n}" for n in range(10))]
    values = {name: data.values["oil"] * (n + 1) for n, name in enumerate(names)}
    plant.calibrate(*names, data=replace(data, values=values), product="wheat")
    plant.calibrate(product="meal")
    one = material(1).spectra
    plant.log(Labelled(("meal-m1_1",), one, {}), time.time() - 5)
    _, last = plant.log(Labelled(("wheat-w1_1", "wheat-w1_2"), one * [[1], [1.002]], {}))
    async with at_the_screen(plant) as operator:
        await operator.see(*names, "mean of 2", "w1 ×2", "m1", f"{last.predictions[-1].mean:.2f}")
        await operator.press("right")
        await operator.see("水分 · mean of 2")
        await operator.press("p")
        await operator.see("m1 · meal", "protein")
        await operator.miss("w1")
        await operator.press("p", "5")
        await operator.see("○ replicate", "w1 ×2")


@pytest.mark.parametrize("size", [(30, 8), (200, 60)])
async def test_no_size_of_terminal_breaks_a_view(calibrated, size):
    calibrated.log(material(12, "odd", CHANGES[0]))
    calibrated.learn()
    async with at_the_screen(calibrated) as operator:
        await operator.pilot.resize_terminal(*size)
        await operator.press("2", "3", "4", "5", "6", "1", "enter")
        await operator.until(lambda: getattr(operator.app.screen, "story", None))
        await operator.pilot.resize_terminal(80, 24)
        await operator.see("Share of Q", "times its limit", "1 alarm")
