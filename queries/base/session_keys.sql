-- Has a session changed? One row per session, with a hash of every row that its derived tables are worked out from.
--   session_id   the session
--   session_key  that hash
WITH hashes AS (
    SELECT transcript_id, hash(r) AS row_hash FROM stored.calls AS r
    UNION ALL SELECT transcript_id, hash(r) FROM stored.requests AS r
    UNION ALL SELECT transcript_id, hash(r) FROM stored.prompts AS r
    UNION ALL SELECT transcript_id, hash(r) FROM stored.events AS r
    UNION ALL SELECT transcript_id, hash(r) FROM stored.rollups AS r
    UNION ALL SELECT transcript_id, hash(r) FROM base.duplicate_rows AS r
    UNION ALL SELECT transcript_id, hash(r) FROM base.completed_calls AS r
    UNION ALL SELECT transcript_id, hash(r) FROM base.completed_requests AS r
    UNION ALL SELECT transcript_id, hash(r) FROM base.inherited_totals AS r
)

-- A rank changes with other sessions. Only the order of a session's own agents matters.
SELECT session_id, hash(list(hash(*COLUMNS(* EXCLUDE (rank))) ORDER BY rank)) AS session_key
FROM base.transcripts
LEFT JOIN (SELECT transcript_id, sum(row_hash) AS rows_hash FROM hashes GROUP BY transcript_id) USING (transcript_id)
GROUP BY session_id
