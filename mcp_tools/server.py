"""The stdio server. A tool is a function from one typed record to another, and those types are its schemas."""

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

import anyio.to_thread
import msgspec
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from agent_debrief import __version__
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import plain
from agent_debrief.mcp_tools.own_session import Caller
from agent_debrief.mcp_tools.prompts import mend_instructions
from agent_debrief.mcp_tools.review_tools import ReviewTools
from agent_debrief.mcp_tools.session_tools import SessionTools
from agent_debrief.pipeline.reviews.cards import parse
from agent_debrief.pipeline.reviews.links import Links
from agent_debrief.review_server import daemon
from agent_debrief.review_server.app import create_app
from agent_debrief.review_server.hosting import Host
from agent_debrief.workspace import Workspace

Function = Callable[..., msgspec.Struct]  # It takes `given`, and `caller` if it needs to know who asks.

_INSTRUCTIONS = (
    "Debrief measures coding agents' sessions from their transcripts. To see whether you are going in circles, call "
    "find_loops or analyze_session with no arguments. list_fixes says what keeps going wrong in your repository. "
    "A null is unknown, not zero. Only a person may rate a job."
)
# Bringing Debrief's own store up to date changes nothing of the user's, so those tools still count as read-only.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_ADDS_ONCE = _ADDS.model_copy(update={"idempotent_hint": True})


def serve(workspace: Workspace) -> None:
    with Host(create_app(workspace), Links(workspace.store)) as host:
        measuring, reviewing = SessionTools(workspace), ReviewTools(workspace, host)
        tools: dict[Function, ToolAnnotations] = {
            measuring.list_sessions: _READS,
            measuring.analyze_session: _READS,
            measuring.find_loops: _READS,
            measuring.cost_report: _READS,
            measuring.list_fixes: _READS,
            measuring.read_evidence: _READS,
            measuring.compare_periods: _READS,
            reviewing.request_rating: _ADDS,
            reviewing.record_review: _ADDS_ONCE,
            reviewing.review_summary: _READS,
        }
        server = _Server(tools)
        server.prompt(title="Improve the instructions")(mend_instructions)
        server.run()
    daemon.await_handover(workspace.store)


class _Server(MCPServer[None]):
    """The SDK's own validation ignores unknown arguments and takes `true` for 1, so ours stands in for it."""

    def __init__(self, tools: Mapping[Function, ToolAnnotations]) -> None:
        super().__init__("debrief", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
        self._functions = {function.__name__: function for function in tools}
        self._descriptions = [_describe(function, annotations) for function, annotations in tools.items()]

    async def list_tools(self) -> list[Tool]:
        return self._descriptions

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult:
        if (function := self._functions.get(name)) is None:
            raise ToolError(f"There is no tool {name[:80]!r}; the tools are {', '.join(self._functions)}.")
        meta = context.request_context.meta if context else None
        extras = [Caller.named_in(meta or {})] if "caller" in get_type_hints(function) else []
        try:
            result = await anyio.to_thread.run_sync(function, parse(arguments, _types(function)[0]), *extras)
        except (DebriefError, OSError) as error:
            raise ToolError(plain(error)[:2000]) from error
        except Exception as error:  # Its text may quote a transcript.
            logging.getLogger(__name__).exception("%s failed", name)
            raise ToolError(f"Debrief has a bug ({type(error).__name__}); its stderr shows where.") from error
        text = msgspec.json.encode(result).decode()
        return CallToolResult(content=[TextContent(text=text)], structured_content=msgspec.json.decode(text))


def _types(function: Function) -> tuple[Any, Any]:
    hints = get_type_hints(function)
    return hints["given"], hints["return"]


def _describe(function: Function, annotations: ToolAnnotations) -> Tool:
    takes, gives = map(_schema, _types(function))
    return Tool(
        name=function.__name__,
        description=inspect.getdoc(function),
        input_schema=takes,
        output_schema=gives,
        annotations=annotations,
    )


def _schema(record: type) -> dict[str, Any]:
    """Returns the record's JSON schema with every reference written out, since not every client follows them."""
    [root], parts = msgspec.json.schema_components([record], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        return {
            key: inlined(value) for key, value in (parts.get(node.get("$ref", ""), {}) | node).items() if key != "$ref"
        }

    schema: dict[str, Any] = inlined(root)
    return schema
