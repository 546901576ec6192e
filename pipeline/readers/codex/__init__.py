"""Reads Codex rollouts."""
