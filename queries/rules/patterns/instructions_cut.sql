-- One row per time that the runtime cut the instructions off.
SELECT session_id, transcript_id, line_number, known_time(ordered_at) AS happened_at
FROM base.own_events
WHERE kind = 'instructions_cut'
