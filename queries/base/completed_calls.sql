-- The calls whose result only a fork's copy holds. One row per call, as its owner's row with that result.
--   ...  the columns of `stored.calls`
WITH best AS (
    SELECT transcript_id, id AS call_id, origin, owner_id, owner_origin
    FROM base.duplicate_rows
    WHERE kind = 'call' AND has_later_result
    QUALIFY row_number() OVER (PARTITION BY owner_id, id, owner_origin ORDER BY progress DESC, transcript_id) = 1
),

candidates AS MATERIALIZED (
    SELECT * FROM stored.calls SEMI JOIN best USING (call_id)
)

SELECT
    -- A call's place, and what each transcript numbers in its own way, stay the owner's.
    copied.* REPLACE (
        own.transcript_id AS transcript_id,
        own.origin AS origin,
        own.line_number AS line_number,
        own.called_at AS called_at,
        own.ordered_at AS ordered_at,
        own.tool AS tool,
        own.model AS model,
        own.branch AS branch,
        own.target AS target,
        own.action AS action,
        own.command AS command,
        own.edited_files AS edited_files,
        own.failed_tests AS failed_tests,
        -- Some versions give a copy new timestamps.
        if(copied.called_at = own.called_at, copied.finished_at, own.finished_at) AS finished_at
    )
FROM best
JOIN candidates AS copied USING (transcript_id, call_id, origin)
JOIN candidates AS own ON own.transcript_id = best.owner_id AND own.call_id = best.call_id AND own.origin = best.owner_origin
