"""Writes an OpenCode builder's messages as version 2 keeps them."""

import json

from tests.builders.opencode import OpenCodeBuilder

TABLES = """
CREATE TABLE IF NOT EXISTS session_v2 (
    id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated
);
CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS session_part (message_id, session_id, ordinal, time_updated, data);
"""


class OpenCode2Builder(OpenCodeBuilder):
    def refused(self, command):
        return self.call("shell", {"command": command}, "error", error="Permission denied: shell")

    def insert(self, connection):
        info, now, session = self.info, int(self.now.timestamp() * 1000), self.session_id
        connection.executescript(TABLES)
        row = [session, info.get("parentID"), self.cwd, info["title"], self.version, *[info["time"]["created"]] * 2]
        connection.execute("REPLACE INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for seq, record in enumerate(self.records):
            own = record["info"]
            row = [own["id"], session, own["role"], seq, own["time"]["created"], now, json.dumps(data_of(record))]
            connection.execute("REPLACE INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        connection.commit()


def data_of(record):
    info = record["info"]
    data = {key: info[key] for key in ("time", "tokens", "cost", "status") if key in info}
    if info["role"] == "user":
        return {**data, "text": "\n".join(part["text"] for part in record["parts"])}
    if error := info.get("error"):
        data["error"] = {"type": "provider", "message": error["data"]["message"], "status": error["data"]["statusCode"]}
    content = [content_of(part) for part in record["parts"] if not part["type"].startswith("step-")]
    return {**data, "model": {"id": info.get("modelID")}, "content": content}


def content_of(part):
    if not (state := part.get("state")):
        return part
    own = {"status": state["status"], "input": state["input"], "metadata": state.get("metadata", {})}
    own["content"] = [{"type": "text", "text": state.get("output", "")}]
    if exit_code := own["metadata"].get("exit"):
        own["content"].append({"type": "text", "text": f"Exited with code {exit_code}"})
    if error := state.get("error"):
        kind = "permission.rejected" if error.startswith(("Permission", "This non-interactive")) else "tool.execution"
        own["error"] = {"type": kind, "message": error}
    times = {"created": state["time"]["start"], "completed": state["time"].get("end")}
    return {"type": "tool", "id": part["callID"], "name": part["tool"], "state": own, "time": times}
