-- One row per run of a hook that was timed. Hooks that cannot be told apart by a name are left out.
SELECT
    session_id, transcript_id, line_number, known_time(ordered_at) AS happened_at, concat(detail, ' ', subject) AS subject,
    amount / 1000 AS seconds, amount AS size
FROM base.own_events
WHERE kind = 'hook_run' AND subject IS NOT NULL
