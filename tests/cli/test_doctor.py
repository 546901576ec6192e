import pytest


def test_an_empty_machine(cli, store):
    shown = cli("doctor").stdout
    assert ("not there" in shown, "Empty" in shown, store.exists()) == (True, True, False)


def test_it_shows_what_has_moved_and_what_was_skipped(cli, transcript, root):
    transcript.model = "house-model"
    transcript.reply()
    transcript.add("hologram")
    transcript.save().write_text(transcript.text() + "oops\n" * 21)
    cli("ingest")

    found = cli.json("doctor")
    assert {"path": str(root), "exists": True, "files": 1, "bytes": transcript.path.stat().st_size} in found["roots"]
    assert [(each["runtime_version"], each["record_type"]) for each in found["unknown_record_types"]] == [
        ("2.1.300", "hologram")
    ]
    assert [each["model"] for each in found["unpriced_models"]] == ["house-model"]
    assert (found["store"]["sessions"], found["store"]["faults"], found["ingest_problems"]) == (1, [], 21)
    shown = cli("doctor").stdout
    assert all(word in shown for word in ("hologram", "house-model", f"{transcript.path}:4", "All 21"))


@pytest.mark.parametrize(("model", "advice"), [("house-model", "Give their prices"), (None, "name no model")])
def test_a_price_is_asked_for_only_where_the_model_has_a_name(cli, transcript, model, advice):
    transcript.model = model
    transcript.reply()
    cli("ingest", transcript.save())
    assert advice in cli("doctor").stdout


def test_one_flipped_byte_is_found(cli, transcript, store):
    transcript.shell("make")
    cli("ingest", transcript.save())
    [part] = store.rglob("calls-*")
    data = bytearray(part.read_bytes())
    data[50] ^= 1
    part.write_bytes(data)
    assert f"{part.name} cannot be read" in cli("doctor", code=1).stdout
    part.unlink()
    assert "is damaged" in cli("sessions", code=2).stderr
