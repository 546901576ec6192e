-- Each session's calls in order. One row per call, with its place and marked with what matters about it.
WITH looping AS (
    SELECT unnest(places) AS place FROM derived.finding_spans WHERE kind = 'loop' AND severity = 'problem'
)

SELECT
    calls.session_id,
    CASE
        WHEN test_outcome = 'passed' THEN 'green'
        WHEN test_outcome = 'failed' THEN 'red'
        WHEN status IN ('failed', 'refused') THEN status
        WHEN len(changed_kinds) > 0 OR lines_added + lines_removed > 0 THEN 'edit'
        ELSE 'other'
    END AS mark,
    looping.place IS NOT NULL AS in_loop,
    calls.transcript_id, call_id, origin, parent_id IS NULL AS is_main, path, line_number - lines_before AS line_number,
    called_at, tool, category, status, test_outcome, cause, sign AS error_pattern, target, command,
    lines_added + lines_removed AS lines, approval_ms
FROM base.own_calls AS calls
JOIN base.transcripts USING (transcript_id)
LEFT JOIN looping USING (place)
ASOF JOIN questions.files ON files.transcript_id = calls.transcript_id AND line_number > after_line
ORDER BY calls.session_id, calls.place
