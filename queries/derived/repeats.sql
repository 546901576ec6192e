-- The loops. One row per burst of attempts at one action by one agent.
--   ...       the columns of `loops`, without the path
--   action    the action's number in its transcript
--   burst     as in `derived.attempts`
WITH grouped AS (
    SELECT
        session_id,
        transcript_id,
        action,
        burst,
        min(tool) AS tool,
        coalesce(min(command), min(target), min(tool)) AS signature,
        count(*) AS count,
        count(*) FILTER (has_failed) AS failures,
        bool_and(has_failed) AS all_failed,
        CASE
            WHEN bool_or(ends_stuck_run) THEN 'stuck'
            WHEN all_failed THEN 'failing'
            -- Other tools, such as a browser's, are called again and again with the same input for good reasons.
            WHEN min(category) = 'other' THEN NULL
            WHEN bool_or(ends_redundant_run) THEN 'redundant'
            ELSE 'iterating'
        END AS kind,
        arg_min(line_number, attempt) AS line_number,
        arg_max(line_number, attempt) AS last_line,
        min(called_at) AS started_at,
        max(called_at) AS ended_at,
        arg_min(call_id, attempt) FILTER (ends_stuck_run) AS stuck_call_id
    FROM derived.attempts
    GROUP BY session_id, transcript_id, action, burst
)

SELECT * FROM grouped WHERE kind IS NOT NULL
