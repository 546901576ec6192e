-- The runtime's own cost totals that can be used. One row for each period of a session that was counted from zero.
--   session_id     the session
--   transcript_id  its main agent
--   rollup_period  counts from 0, and rises where the total was reset
--   own_usd        the period's last total, less what a fork inherited
--   covers_from    when the total began to count; null if from the start
--   covers_until   when the session went on after it; null if it did not
--   after_line     the line of the total before it, or 0
--   line_number    its own line
-- Uses: steps.agents, steps.duplicate_rows, steps.scoped_transcripts, stored.rollups
WITH fork_points AS (
    SELECT transcript_id, arg_max(id, line_number) AS request_id, arg_max(owner_id, line_number) AS parent_id
    FROM steps.duplicate_rows
    WHERE kind = 'request' AND is_inherited
    GROUP BY transcript_id
),

-- A fork's rollup starts from its parent's total.
inherited AS (
    SELECT
        fork_points.transcript_id,
        min(parent.total_usd) AS total_usd,
        arg_min(parent.counting_since_at, parent.total_usd) AS counting_since_at
    FROM fork_points
    JOIN steps.agents AS fork USING (transcript_id)
    LEFT JOIN stored.rollups AS parent
        ON parent.transcript_id = fork_points.parent_id AND parent.last_request_id = fork_points.request_id
        -- A compaction adds to the total without a request, so the parent's must also have been its latest.
        AND coalesce(parent.resumed_at >= fork.first_at, true)
    GROUP BY fork_points.transcript_id
),

written AS (
    SELECT
        scoped_transcripts.session_id,
        scoped_transcripts.ended_at,
        rollups.*,
        total_usd < lag(total_usd) OVER in_order OR counting_since_at <> lag(counting_since_at) OVER in_order AS is_reset
    FROM stored.rollups
    JOIN steps.scoped_transcripts USING (transcript_id)
    ANTI JOIN (SELECT transcript_id, id AS last_request_id FROM steps.duplicate_rows WHERE kind = 'request' AND is_inherited)
        USING (transcript_id, last_request_id)
    WHERE scoped_transcripts.role = 'main'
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
LEFT JOIN inherited USING (transcript_id)
WINDOW in_order AS (PARTITION BY transcript_id ORDER BY rollup_period)
-- A total of nothing means that the runtime had no price.
QUALIFY own_usd > 0
