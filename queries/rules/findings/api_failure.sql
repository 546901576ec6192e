-- One row per main agent that made no request, and got no prompt, after its last API error.
WITH failures AS (
    SELECT * FROM base.own_events
    SEMI JOIN (SELECT transcript_id FROM base.transcripts WHERE role = 'main') USING (transcript_id)
    WHERE kind = 'api_failure'
    QUALIFY row_number() OVER (PARTITION BY transcript_id ORDER BY line_number DESC) = 1
),

going_on AS (
    SELECT transcript_id, line_number FROM stored.requests UNION ALL SELECT transcript_id, line_number FROM stored.prompts
)

SELECT
    session_id, detail AS error,
    [struct_pack(ordered_at, transcript_id, line_number, called_at := known_time(ordered_at), call_id := '', origin := 0)] AS places
FROM failures
ANTI JOIN going_on ON going_on.transcript_id = failures.transcript_id AND going_on.line_number > failures.line_number
