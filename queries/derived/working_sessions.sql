-- The sessions that made a call. One row each.
--   session_id         the session
--   instruction_edits  when it changed a file such as AGENTS.md
SELECT session_id, list_sort(list(called_at) FILTER (edits_instructions)) AS instruction_edits
FROM base.own_calls
GROUP BY session_id
