-- What should a person look at? One row per span of work that went wrong, the most severe of each session first.
--   session_id     the session
--   kind           one of the kinds in [Rules](rules.md#findings)
--   severity       `problem`, `warning` or `note`
--   message        what happened, in a sentence
--   transcript_id  the agent
--   path           its file
--   line_number    where to start reading
--   occurred_at    the time of that line
--   subject        the command, file or program that it is about, if there is one
--   summary        the message without any name
--   last_line      the line of the span's last call
--   cost_usd       the agent's requests in the span; null if one has no price. Spans may overlap
--   seconds        from its first call to its last result, without pauses of over 30 minutes
SELECT
    session_id, kind, severity, message, found.transcript_id, path, line_number - lines_before AS line_number, occurred_at,
    subject, summary, last_line - lines_before AS last_line, cost_usd, seconds
FROM derived.findings AS found
SEMI JOIN questions.covered USING (session_id)
JOIN questions.messages USING (kind, facts)
ASOF JOIN questions.files ON files.transcript_id = found.transcript_id AND line_number > after_line
ORDER BY session_id, list_position(['problem', 'warning', 'note'], severity), occurred_at, line_number, kind, message
