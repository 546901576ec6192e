"""The Python API gives what the commands give."""

import inspect
import json
from datetime import date
from typing import get_type_hints

import msgspec
import pytest

import agent_debrief
from agent_debrief import DebriefError
from agent_debrief.api import Filters
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.reports.dated.contents import Coverage


@pytest.mark.parametrize("name", agent_debrief.__all__)
def test_the_types_of_every_public_name_can_be_looked_up(name):
    value = getattr(agent_debrief, name)
    hints = get_type_hints(value)
    assert name in dir(agent_debrief)
    if inspect.isfunction(value):
        assert hints.keys() == {*inspect.signature(value).parameters, "return"}


@pytest.mark.parametrize(
    "filters",
    [
        {"project": "storefront"},
        {"runtime": "codex", "since": date(2026, 5, 1)},
        {"until": "2026-04-01", "tz": "Asia/Tokyo"},
    ],
)
def test_the_filters_and_comparisons_are_those_of_the_commands(corpus, cli, filters):
    agent_debrief.ingest(corpus)
    flags = ["--no-ingest", *(part for name, value in filters.items() for part in (f"--{name}", value))]
    listed = {row["session_id"] for row in cli.json("sessions", *flags)}
    assert 0 < len(listed) < 60
    assert set(agent_debrief.view("sessions", **filters)["session_id"]) == listed
    compared = agent_debrief.compare("model", **filters)
    assert isinstance(compared, agent_debrief.Comparison)
    assert json.loads(msgspec.json.encode(compared)) == cli.json("compare", "--by", "model", *flags)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"by": "colour"}, "cannot be compared by 'colour'"),
        ({"colour": "red"}, "no filter 'colour'"),
        ({"runtime": "abacus"}, "not one of claude-code"),
        ({"since": "soon"}, "neither a date"),
    ],
)
def test_a_bad_argument_is_named(arguments, said):
    with pytest.raises(DebriefError, match=said):
        agent_debrief.compare(**arguments)


def test_the_api_and_a_reports_scope_know_every_filter():
    assert set(FILTERS) <= Filters.__optional_keys__ & set(Coverage.__struct_fields__)


def test_one_root_needs_no_list_and_an_empty_store_is_pointed_out(transcript, root, caplog):
    transcript.save()
    assert agent_debrief.view("sessions").is_empty()
    assert "`ingest` fills it" in caplog.text
    agent_debrief.ingest()
    assert [len(agent_debrief.view("sessions", roots=each)) for each in (root, str(root), [root])] == [1, 1, 1]
