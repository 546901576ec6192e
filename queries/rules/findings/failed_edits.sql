-- One row per streak of an agent's failed edits to one file. The subject is its path; null if it came anonymized.
WITH edits AS MATERIALIZED (
    SELECT
        session_id, transcript_id, line_number, place, target,
        category = 'edit' AND status = 'failed' AS has_missed,
        unnest(string_split(edited_files, ',')) AS file_number
    FROM base.own_calls
    WHERE edited_files IS NOT NULL
),

misses AS (
    SELECT
        *,
        count(*) FILTER (NOT has_missed) OVER (PARTITION BY transcript_id, file_number ORDER BY line_number) AS streak
    FROM edits
    QUALIFY has_missed
),

-- The parallel calls of one request have the same request before them.
requests AS (
    SELECT transcript_id, line_number AS request_line FROM stored.requests SEMI JOIN misses USING (transcript_id)
)

SELECT session_id, list(place ORDER BY place) AS places, min(target) AS subject, count(*) AS edits
FROM misses
ASOF LEFT JOIN requests ON requests.transcript_id = misses.transcript_id AND request_line <= line_number
GROUP BY session_id, misses.transcript_id, file_number, streak
HAVING count(DISTINCT coalesce(request_line, 0)) >= getvariable('failed_edits').requests
