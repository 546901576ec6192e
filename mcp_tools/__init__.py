"""The MCP tools and the runtime hook."""
