-- The runtime's own cost totals that can be used. One row for each period of a session that was counted from zero.
--   session_id     the session
--   transcript_id  its main agent
--   rollup_period  counts from 0, and rises where the total was reset
--   own_usd        the period's last total, less what a fork inherited
--   covers_from    when the total began to count; null if from the start
--   covers_until   when the session went on after it; null if it did not
--   after_line     the line of the total before it, or 0
--   line_number    its own line
WITH written AS (
    SELECT
        transcripts.session_id,
        transcripts.ended_at,
        rollups.*,
        total_usd < lag(total_usd) OVER in_order OR counting_since_at <> lag(counting_since_at) OVER in_order AS is_reset
    FROM stored.rollups
    JOIN base.transcripts USING (transcript_id)
    ANTI JOIN (SELECT transcript_id, id AS last_request_id FROM base.duplicate_rows WHERE kind = 'request' AND is_inherited)
        USING (transcript_id, last_request_id)
    WHERE transcripts.role = 'main'
    WINDOW in_order AS (PARTITION BY transcript_id ORDER BY resumed_at NULLS LAST, line_number)
),

periods AS (
    SELECT
        *,
        count(*) FILTER (is_reset) OVER (PARTITION BY transcript_id ORDER BY resumed_at NULLS LAST, line_number) AS rollup_period
    FROM written
),

totals AS (
    SELECT * FROM periods
    QUALIFY row_number() OVER (PARTITION BY transcript_id, rollup_period ORDER BY resumed_at DESC NULLS FIRST, line_number DESC) = 1
)

SELECT
    session_id,
    transcript_id,
    rollup_period,
    CASE
        WHEN inherited.transcript_id IS NULL OR rollup_period > 0 OR inherited.counting_since_at <> totals.counting_since_at
            THEN totals.total_usd
        ELSE totals.total_usd - inherited.total_usd
    END AS own_usd,
    -- It leaves out what came before it began to count, such as a run that was killed.
    greatest(if(totals.counting_since_at <= ended_at, totals.counting_since_at, NULL), lag(resumed_at) OVER in_order)
        AS covers_from,
    resumed_at AS covers_until,
    coalesce(lag(line_number) OVER in_order, 0) AS after_line,
    line_number
FROM totals
LEFT JOIN base.inherited_totals AS inherited USING (transcript_id)
WINDOW in_order AS (PARTITION BY transcript_id ORDER BY rollup_period)
-- A total of nothing means that the runtime had no price.
QUALIFY own_usd > 0
