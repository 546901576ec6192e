import pytest

from agent_debrief.pipeline.readers.unknown_tools import category_of_unknown_tool


@pytest.mark.parametrize(
    "name",
    [
        "mcp__github__get_pull_request",
        "mcp__github__pull_request_read",
        "mcp__ci__get_build_log",
        "mcp__playwright__browser_snapshot",
        "mcp__playwright__browser_take_screenshot",
        "mcp__playwright__browser_wait_for",
        "mcp__ide__getDiagnostics",
        "mcp__context7__get-library-docs",
        "mcp__deploy__list_services",
        "search_issues",
    ],
)
def test_a_tool_whose_name_only_looks_is_a_read(name):
    assert category_of_unknown_tool(name) == "read"


@pytest.mark.parametrize(
    "name",
    [
        "mcp__trello__create_list",
        "mcp__jira__update_status",
        "mcp__disk__create_snapshot",
        "mcp__editor__find_and_replace",
        "mcp__mail__mark_as_read",
        "mcp__search__reindex",
        "mcp__postgres__query",
        "mcp__shop__forget_target",
        "mcp__journal__log_entry",
        "",
    ],
)
def test_any_other_tool_may_act(name):
    assert category_of_unknown_tool(name) == "other"
