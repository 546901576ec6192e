-- Where did an agent repeat itself? One row per action that one agent repeated `loop_threshold` times or more.
--   session_id     the session
--   transcript_id  the agent
--   tool           the runtime's name for the tool
--   signature      the redacted command, the edited path, or else the program's or the tool's name
--   count          attempts
--   failures       attempts whose status or test verdict is failed
--   all_failed     whether every attempt failed
--   kind           `stuck`, `failing`, `redundant` or `iterating`
--   path           the transcript's file
--   line_number    the line of the first attempt
--   last_line      the line of the last attempt
--   started_at     the time of the first attempt
--   ended_at       the time of the last attempt
--   stuck_call_id  the call that made it stuck
SELECT
    session_id, repeats.transcript_id, tool, signature, count, failures, all_failed, kind, path,
    line_number - lines_before AS line_number, last_line - lines_before AS last_line, started_at, ended_at, stuck_call_id
FROM derived.repeats
SEMI JOIN questions.covered USING (session_id)
ASOF JOIN questions.files ON files.transcript_id = repeats.transcript_id AND line_number > after_line
ORDER BY started_at, repeats.transcript_id, line_number, signature
