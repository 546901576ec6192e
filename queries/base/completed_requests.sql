-- The requests whose final counts only a fork's copy holds. One row per request, as its owner's row with those counts.
--   ...  the columns of `stored.requests`
WITH best AS (
    SELECT transcript_id, id AS request_id, origin, owner_id, owner_origin
    FROM base.duplicate_rows
    WHERE kind = 'request' AND has_later_result
    QUALIFY row_number() OVER (PARTITION BY owner_id, id, owner_origin ORDER BY progress DESC, transcript_id) = 1
),

candidates AS MATERIALIZED (
    SELECT * FROM stored.requests SEMI JOIN best USING (request_id)
)

SELECT
    copied.* REPLACE (
        own.transcript_id AS transcript_id,
        own.origin AS origin,
        own.reuses_id AS reuses_id,
        own.line_number AS line_number,
        own.requested_at AS requested_at,
        own.model AS model,
        own.branch AS branch,
        own.model_ms AS model_ms,
        own.tool_ms AS tool_ms,
        own.person_ms AS person_ms
    )
FROM best
JOIN candidates AS copied USING (transcript_id, request_id, origin)
JOIN candidates AS own
    ON own.transcript_id = best.owner_id AND own.request_id = best.request_id AND own.origin = best.owner_origin
