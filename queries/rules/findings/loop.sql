-- One row per loop that is no ordinary work.
SELECT
    session_id, places, signature AS subject, kind, tool, count, failures,
    if(kind = 'redundant', 'note', 'problem') AS severity
FROM derived.repeats
JOIN (SELECT transcript_id, action, burst, list(place ORDER BY attempt) AS places FROM derived.attempts GROUP BY ALL)
    USING (transcript_id, action, burst)
WHERE kind <> 'iterating'
