-- Where did the person stop or refuse a main agent? One row each time, newest first, with the prompt that came straight after.
WITH sessions AS (
    SELECT session_id, all_paths FROM questions.places
    WHERE repository = getvariable('own_repository') AND runtime = getvariable('own_runtime')
),

calls AS MATERIALIZED (
    SELECT session_id, transcript_id, line_number, ordered_at, call_id, origin, tool, status, refused_by
    FROM base.own_calls SEMI JOIN sessions USING (session_id)
),

stops AS (
    SELECT session_id, transcript_id, line_number, ordered_at, call_id, origin, tool FROM calls WHERE refused_by = 'person'
    UNION ALL BY NAME
    SELECT session_id, transcript_id, line_number, ordered_at FROM base.own_events SEMI JOIN sessions USING (session_id)
    WHERE kind = 'interruption'
)

SELECT
    stops.session_id, stops.transcript_id, call_id, origin, tool, known_time(stops.ordered_at) AS happened_at, all_paths,
    -- If the agent went on working first, the prompt is about something else.
    if(resumed.line_number < prompts.line_number, NULL, prompt_id) AS prompt_id
FROM stops
JOIN sessions USING (session_id)
ASOF LEFT JOIN base.own_prompts AS prompts ON prompts.transcript_id = stops.transcript_id AND prompts.line_number >= stops.line_number
ASOF LEFT JOIN (SELECT transcript_id, line_number FROM calls WHERE status IN ('ok', 'failed')) AS resumed
    ON resumed.transcript_id = stops.transcript_id AND resumed.line_number > stops.line_number
ORDER BY stops.ordered_at DESC, call_id
