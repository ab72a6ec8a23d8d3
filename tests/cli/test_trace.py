import hashlib
from dataclasses import replace

from monitor.workflows.learning import learn
from tests.plant import material, spectrum_text


def story(plant, sample):
    (found,) = plant.rows("trace", sample)
    return found, [(step["kind"], step["text"]) for step in found["story"]]


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_a_sample_is_followed_from_its_file_to_the_updates_that_learnt_from_it(audited):
    past = audited.past
    assert in_order(
        audited("trace", past.corrected),
        "Version 1 becomes active, as the first model",
        f"read from {past.corrected}.csv",
        "finds it new_variance",
        "not usable",
        "joins episode 1",
        "Requested from the lab",
        "By Ann",
        f"protein is {past.first} (from ",
        "Version 2 learns from its spectrum and its reference value",
        f"is replaced by {past.second}",
        "By Bo: retested",
        "Withdrawn",
        "Version 4 learns",
    )
    found, _ = story(audited, past.corrected)
    assert (found["learnt_by"], found["request"]) == ([2, 4], "answered")
    values = [(one["value"], one["state"]) for one in found["references"]]
    assert values == [(past.first, "replaced"), (past.second, "accepted")]


def test_the_result_is_given_as_reported_with_the_hash_of_its_file(audited):
    found, steps = story(audited, "s003")
    (result,), (reported,) = found["results"], audited.rows("history", "--sample", "s003")
    assert result.items() >= reported.items()
    assert result["source_hash"] == hashlib.sha256(spectrum_text(material(6).spectra[3]).encode()).hexdigest()
    assert [kind for kind, _ in steps] == ["version", "activation", "result"]


def test_a_withdrawn_result_says_what_the_operator_was_told_and_what_holds_now(audited):
    assert in_order(
        audited("trace", "m000"),
        "Version 2 becomes active in place of version 1, having passed its gates",
        "provisional",
        "The operator is told: Use the result",
        "can no longer be relied on",
        "Do not rely on it; its model was withdrawn",
    )


def test_an_amendment_is_told_under_the_old_id_and_the_new(audited):
    for name, now in [("s001", "Do not use it"), ("t001", "Use the result")]:
        told = audited("trace", name)
        assert "with sample t001" in told and "mistyped" in told and now in told.splitlines()[-1]
    assert "is void" in audited("trace", "s002")
    assert "Scan again" in audited("trace", "cup")


def test_the_activation_that_counts_is_the_one_in_force_at_the_time(calibrated):
    calibrated.log(material(1, "early"))
    calibrated("model", "activate", calibrated.calibrate(data=material(50, "other")).id)
    calibrated("model", "rollback", "--who", "Cy", "--why", "it read high")
    calibrated.log(material(1, "late"))
    assert "Cy" not in calibrated("trace", "early000")
    assert in_order(calibrated("trace", "late000"), "of version 2, by a return to it", "By Cy: it read high")


def test_an_id_that_came_round_again_has_a_story_for_each_sample_with_its_own_notes(calibrated):
    for seed, at in enumerate([1.7e9, 1.71e9]):
        calibrated.log(material(1, "ticket", seed=seed), at)
        calibrated("note", f"about number {seed}", "--sample", "ticket000")
    stories = calibrated.rows("trace", "ticket000")
    assert [one["story"][-1]["text"] for one in stories] == ["Note: about number 0", "Note: about number 1"]
    assert [one["sample"] for one in calibrated.rows("trace", "ticket000", "--since", "2024-01-01")] == [2]
    assert "used for 2 samples" in calibrated.attempt("trace", "ticket000").stderr


def test_replicates_share_a_story(calibrated):
    calibrated.configure('[files]\npatterns = ["{sample}_{replicate}.*"]')
    calibrated.log(material(2, "lot_"))
    learn(calibrated.site)
    found, steps = story(calibrated, "lot")
    assert [one["replicate"] for one in found["results"]] == ["000", "001"]
    assert [kind for kind, _ in steps].count("activation") == 1


def test_an_unknown_id_is_an_error_and_a_hostile_one_stays_text(calibrated):
    assert "No result has the sample id nope" in calibrated.error("trace", "nope")
    calibrated.log(material(1, "\x1b[2J"))
    assert "\\x1b[2J000" in calibrated("trace", "\x1b[2J000")


def test_an_inline_sample_is_abridged_for_people_but_not_for_programs(calibrated):
    calibrated.configure("[products.default]\ninline = true")
    data = material(30)
    calibrated.log(replace(data, ids=("probe",) * 30), at=1.7e9 + 100)
    told = calibrated("trace", "probe")
    assert told.count("read from probe.csv") == 2 and "28 more results" in told
    assert len(story(calibrated, "probe")[0]["results"]) == 30
