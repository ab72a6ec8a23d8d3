import re
from pathlib import Path

import msgspec
import pytest

from monitor import settings
from monitor.errors import NirwatchError
from monitor.workflows import setup


def load(tmp_path, text):
    (path := tmp_path / "nirwatch.toml").write_text(text, encoding="utf-8")
    return settings.load(path)


def test_init_writes_the_file_that_is_kept_in_config(plant):
    assert plant.config.read_text() == (Path(__file__).parents[1] / "config/nirwatch.toml").read_text()
    assert plant.site.settings.watch == plant.incoming
    assert plant.incoming.is_dir()


def test_every_commented_line_of_that_file_works_and_shows_the_default_unless_it_is_an_example(tmp_path):
    def uncommented(text):
        return re.sub(r"(?m)^# (\w+ = |\[)", r"\1", text)

    defaults = [
        part for part in settings.template().split("\n\n") if "example:" not in part or "[" in part[:1]
    ]
    defaults = [part.split("\n")[0] if "example:" in part else part for part in defaults]
    assert load(tmp_path, uncommented("\n".join(defaults))) == load(tmp_path, "")
    everything = load(tmp_path, uncommented(settings.template()))
    assert everything.product("default").property("Hydroxyl").high == 58


def test_that_file_names_every_setting():
    kinds = [
        kind
        for kind in vars(settings).values()
        if isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    ]
    for name in {name for kind in kinds for name in kind.__struct_fields__}:
        assert re.search(rf"\b{name}( = |\]|\.)", settings.template()), name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[lab]\nbugdet = 3", "lab.bugdet is not a setting; did you mean budget?"),
        (
            "[products.a.properties.b]\nHigh = 3",
            "products.a.properties.b.High is not a setting; did you mean high?",
        ),
        ("[lab]\nbudget = -1", "lab.budget: Expected `int` >= 0"),
        ("[lab]\nkeep_days = nan", "lab.keep_days"),
        ("[update]\nactivate = 'yes'", "update.activate: Invalid enum value 'yes'"),
        ("lab = 3", "lab: Expected `object`"),
        ("watch = 3", "watch"),
        ("watch = ", "line 1|end of document"),
        ('watch = "C:\\Users"', "single quotes"),
        ('watch = "C:\\new"', "single quotes"),
        ("[files]\npatterns = ['{lot}.csv']", "may hold only"),
        ("[products.a.properties.b]\nlow = 3\nhigh = 2", "low .3. is above high"),
        ("[products.a.properties.b]\nlow = nan", "not a number"),
        ("[products.a]\n[products.A]", "twice"),
        ("watch = '.'", "database lies inside the watched folder"),
        ("[results]\nfolder = 'incoming/out'", "results.folder lies inside"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, text, message):
    with pytest.raises(NirwatchError, match=rf"nirwatch\.toml.*({message})"):
        load(tmp_path, text)


def test_a_file_saved_by_notepad_is_read(tmp_path):
    assert load(tmp_path, "\ufeff[lab]\r\nbudget = 4\r\n").lab.budget == 4


def test_a_misspelt_property_is_found_against_the_model(calibrated):
    calibrated.configure("[products.default.properties.protien]\nlow = 1")
    with pytest.raises(NirwatchError, match=r"protien is not a property .* has protein"):
        setup.check_properties(calibrated.site)


def test_a_change_of_settings_is_recorded_once_and_without_the_alarm_commands_arguments(plant):
    setup.record_settings(plant.site)
    plant.configure("[lab]\nbudget = 4\n[alarms]\ncommand = ['curl', 'token=hush']")
    for _ in range(2):
        setup.record_settings(plant.site)
    texts = (
        plant.site.db.execute("SELECT text FROM event UNION ALL SELECT settings FROM configuration")
        .scalars()
        .all()
    )
    assert sum("lab.budget from 10 to 4" in text for text in texts) == 1
    assert not any("hush" in text for text in texts)
