-- One row per slow run of a command, and one for all quick runs of a program in a session. `size` counts the runs.
SELECT
    session_id, min(transcript_id) AS transcript_id, min(line_number) AS line_number, min(called_at) AS happened_at,
    target AS subject, if(test_outcome IS NULL, 'other', 'tests') AS variant, target AS activity, count(*) AS size,
    sum(waited_ms / 1000) FILTER (is_slow) AS seconds, bool_or(approval_ms IS NOT NULL) AS was_approved
FROM (SELECT *, waited_ms >= 1000 * getvariable('slow_command').seconds AS is_slow FROM base.own_calls)
WHERE category = 'shell' AND (approval_ms > 0 OR (waited_ms > 0 AND target NOT IN ('sleep', 'wait')))
GROUP BY session_id, target, variant, if(is_slow, place, NULL)
