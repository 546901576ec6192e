-- The calls, requests, prompts and events that stand in a transcript but belong to an earlier one. One row per copy.
-- Hashes find the candidates, since they group faster than text. The ids themselves decide.
--   kind              `call`, `request`, `prompt` or `event`
--   transcript_id     the transcript that holds the copy
--   id                the runtime's id for the row
--   origin            the row's origin; 0 for a prompt or an event
--   line_number       where the copy stands
--   owner_id          the transcript that the row belongs to
--   is_inherited      whether the owner is in another session
--   owner_origin      the origin of the owner's row
--   progress          higher for a row that knows more of its result, or of its output count
--   has_later_result  whether the copy holds a result or a final output count that the owner lacks
WITH repeated_requests AS (
    SELECT *, bool_or(reuses_id) OVER (PARTITION BY request_id) AS id_is_reused
    FROM stored.requests
    WHERE hash(request_id) IN (SELECT hash(request_id) FROM stored.requests GROUP BY 1 HAVING count(*) > 1)
),

repeated AS (
    SELECT
        'call' AS kind, transcript_id, call_id AS id, origin,
        -- An id alone proves nothing, since some providers count from zero in each session. Without an origin, the time tells.
        if(bool_or(origin = 0) OVER (PARTITION BY call_id, called_at), coalesce(epoch_us(called_at), 0), origin) AS identity,
        line_number, false AS is_final,
        CASE WHEN status = 'unknown' THEN 0 WHEN test_outcome = 'unknown' THEN 1 ELSE 2 END AS progress
    FROM stored.calls
    WHERE hash(call_id) IN (SELECT hash(call_id) FROM stored.calls GROUP BY 1 HAVING count(*) > 1)
    UNION ALL
    -- An id that a gateway gives to every response identifies none. The first record of each does.
    SELECT
        'request', transcript_id, request_id, origin, if(id_is_reused, origin, 0), line_number, is_output_final,
        2 * output_tokens + (is_output_final IS TRUE)::INTEGER
    FROM repeated_requests
    UNION ALL
    SELECT 'prompt', transcript_id, prompt_id, 0, 0, line_number, true, 0
    FROM stored.prompts
    WHERE hash(prompt_id) IN (SELECT hash(prompt_id) FROM stored.prompts GROUP BY 1 HAVING count(*) > 1)
    UNION ALL
    SELECT 'event', transcript_id, event_id, 0, 0, line_number, true, 0
    FROM stored.events
    WHERE hash(event_id) IN (SELECT hash(event_id) FROM stored.events GROUP BY 1 HAVING count(*) > 1)
)

SELECT
    kind,
    transcript_id,
    id,
    origin,
    line_number,
    first(transcript_id) OVER claims AS owner_id,
    first(session_id) OVER claims <> session_id AS is_inherited,
    first(origin) OVER claims AS owner_origin,
    progress,
    -- A subagent may repeat its parent's finished response with other counts.
    progress > first(progress) OVER claims AND (is_inherited OR first(is_final) OVER claims IS NOT TRUE) AS has_later_result
FROM repeated
JOIN base.agents USING (transcript_id)
WINDOW claims AS (
    PARTITION BY kind, id, identity, if(getvariable('keep_inherited'), session_id, '') ORDER BY rank
)
QUALIFY owner_id <> transcript_id
