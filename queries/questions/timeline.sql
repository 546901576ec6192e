-- The calls of the sessions in `chosen`, in order, each marked with what matters about it.
WITH looping AS (
    SELECT attempts.transcript_id, call_id
    FROM steps.attempts
    JOIN loops
        ON loops.transcript_id = attempts.transcript_id AND loops.kind IN ('stuck', 'failing')
        AND loops.signature = coalesce(command, target, attempts.tool)
        AND attempts.line_number BETWEEN loops.line_number AND last_line
)

SELECT
    session_id,
    CASE
        WHEN test_outcome = 'passed' THEN 'green'
        WHEN test_outcome = 'failed' THEN 'red'
        WHEN status IN ('failed', 'refused') THEN status
        WHEN len(changed_kinds) > 0 OR lines_added + lines_removed > 0 THEN 'edit'
        ELSE 'other'
    END AS mark,
    (transcript_id, call_id) IN (SELECT (transcript_id, call_id) FROM looping) AS in_loop
FROM steps.own_calls
WHERE list_contains(getvariable('chosen'), session_id)
ORDER BY session_id, ordered_at, transcript_id
