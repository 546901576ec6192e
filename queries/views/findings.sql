-- What should a person look at? One row per span of work that went wrong, the most severe of each session first.
--   session_id     the session
--   kind           one of the kinds in [Signals](signals.md#findings)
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
-- Uses: steps.file_starts, steps.own_calls, steps.own_requests, steps.raw_findings, steps.scoped_transcripts
WITH spans AS (
    SELECT DISTINCT transcript_id, line_number AS first_line, last_line FROM steps.raw_findings
),

requests AS (
    SELECT
        transcript_id, line_number, has_tokens,
        -- Where input is known only for a whole run, the price of a request leaves most of its cost out.
        coalesce(reported_usd, if(whole_input > 0, list_price_usd, NULL)) AS usd,
        lead(line_number) OVER in_order AS next_line,
        lag(line_number) OVER in_order IS NULL AS is_first
    FROM steps.own_requests
    SEMI JOIN spans USING (transcript_id)
    WHERE is_total IS NOT TRUE
    WINDOW in_order AS (PARTITION BY transcript_id ORDER BY line_number)
),

-- A span begins with the last request at or before its first line. Some runtimes record a request after its calls.
costs AS (
    SELECT
        transcript_id, first_line, last_line,
        if(bool_or(has_tokens AND usd IS NULL), NULL, round(sum(usd), 9)) AS cost_usd
    FROM spans
    JOIN requests USING (transcript_id)
    WHERE coalesce(next_line > first_line, true) AND (line_number <= last_line OR is_first)
    GROUP BY ALL
),

gaps AS (
    SELECT
        transcript_id, first_line, last_line,
        epoch_ms(coalesce(lead(called_at) OVER in_order, finished_at)) - epoch_ms(called_at) AS milliseconds
    FROM spans
    JOIN steps.own_calls USING (transcript_id)
    WHERE line_number BETWEEN first_line AND last_line
    WINDOW in_order AS (PARTITION BY transcript_id, first_line, last_line ORDER BY ordered_at)
),

times AS (
    SELECT transcript_id, first_line, last_line, sum(milliseconds) / 1000 AS seconds
    FROM gaps
    WHERE milliseconds BETWEEN 0 AND 30 * 60 * 1000
    GROUP BY ALL
)

SELECT
    found.session_id, kind, severity, message, found.transcript_id, coalesce(file_path, path) AS path,
    line_number - coalesce(lines_before, 0) AS line_number, occurred_at, subject, summary,
    last_line - coalesce(lines_before, 0) AS last_line, cost_usd, seconds
FROM (SELECT *, line_number AS first_line FROM steps.raw_findings) AS found
JOIN steps.scoped_transcripts USING (transcript_id)
LEFT JOIN costs USING (transcript_id, first_line, last_line)
LEFT JOIN times USING (transcript_id, first_line, last_line)
ASOF LEFT JOIN steps.file_starts AS file ON file.transcript_id = found.transcript_id AND line_number > lines_before
ORDER BY found.session_id, list_position(['problem', 'warning', 'note'], severity), occurred_at, line_number, kind, message
