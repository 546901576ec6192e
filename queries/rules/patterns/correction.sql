-- One row per session in which the person refused a call or stopped a turn, at the first time. A refusal is often both.
SELECT session_id, transcript_id, line_number, known_time(ordered_at) AS happened_at
FROM (
    SELECT session_id, transcript_id, line_number, ordered_at FROM base.own_calls WHERE refused_by = 'person'
    UNION ALL
    SELECT session_id, transcript_id, line_number, ordered_at FROM base.own_events WHERE kind = 'interruption'
)
QUALIFY row_number() OVER (PARTITION BY session_id ORDER BY ordered_at, transcript_id, line_number) = 1
