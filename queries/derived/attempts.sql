-- The calls that belong to a loop. A run is `loop_threshold` consecutive attempts at one action, within the window.
--   ...              some columns of `base.own_calls`
--   attempt          counts the attempts at the action from 1
--   other_changes    edits and human turns so far, without those of the action itself
--   failures_so_far  failed attempts up to and including this one
--   is_news          whether its status or its output differs from that of the attempt before
--   follows_pause    whether more than the window has passed since the attempt before
--   burst            counts those pauses
--   ends_run         whether it is the last of a run
--   ends_idle_run    whether nothing changed during that run
--   ends_stuck_run   whether every attempt of that idle run failed
--   ends_redundant_run  whether all its attempts had the same result
WITH repeated AS (
    SELECT
        session_id, transcript_id, action, call_id, place, tool, category, command, target, line_number, called_at,
        ordered_at, changed, status, same_output, has_failed
    FROM base.own_calls
    WHERE action IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY transcript_id, action) >= getvariable('loop_threshold')
),

-- Edits that landed, by any agent of the session, and human turns.
changes AS (
    SELECT session_id, ordered_at, count(*) OVER (PARTITION BY session_id ORDER BY ordered_at) AS changes_so_far
    FROM (
        SELECT session_id, ordered_at FROM base.own_calls WHERE changed IS NOT NULL
        UNION ALL
        SELECT session_id, ordered_at FROM base.own_prompts
    )
    WHERE session_id IN (SELECT session_id FROM repeated)
),

numbered AS (
    SELECT
        repeated.*,
        row_number() OVER tries AS attempt,
        coalesce(changes_so_far, 0) - count(changed) OVER tries AS other_changes,
        count(*) FILTER (has_failed) OVER tries AS failures_so_far,
        -- A command whose output is not known may have brought news.
        NOT coalesce(status = lag(status) OVER tries AND (category <> 'shell' OR same_output), false) AS is_news,
        coalesce(epoch_us(repeated.ordered_at) - lag(epoch_us(repeated.ordered_at)) OVER tries > getvariable('loop_window_us'), false)
            AS follows_pause
    FROM repeated
    ASOF LEFT JOIN changes USING (session_id, ordered_at)
    WINDOW tries AS (
        PARTITION BY transcript_id, action ORDER BY repeated.ordered_at, call_id, line_number ROWS UNBOUNDED PRECEDING
    )
),

runs AS (
    SELECT
        *,
        count(*) FILTER (follows_pause) OVER tries AS burst,
        attempt >= getvariable('loop_threshold') AND coalesce(
            epoch_ms(ordered_at) - lag(epoch_ms(ordered_at), getvariable('loop_threshold') - 1) OVER tries
                <= getvariable('loop_window_us') / 1000,
            true
        ) AS ends_run,
        ends_run AND other_changes = lag(other_changes, getvariable('loop_threshold') - 1) OVER tries AS ends_idle_run,
        ends_idle_run
            AND failures_so_far - lag(failures_so_far, getvariable('loop_threshold'), 0) OVER tries = getvariable('loop_threshold')
            AS ends_stuck_run,
        ends_idle_run AND NOT bool_or(is_news) OVER (
            tries ROWS BETWEEN getvariable('loop_threshold') - 2 PRECEDING AND CURRENT ROW
        ) AS ends_redundant_run
    FROM numbered
    WINDOW tries AS (PARTITION BY transcript_id, action ORDER BY attempt)
)

SELECT * FROM runs
QUALIFY bool_or(ends_run) OVER (
    PARTITION BY transcript_id, action ORDER BY attempt
    ROWS BETWEEN CURRENT ROW AND getvariable('loop_threshold') - 1 FOLLOWING
)
