-- The requests that have a context. One row each, with its place and any cache miss.
SELECT
    path,
    request.line_number - lines_before AS line_number,
    parent_id IS NULL AS is_main,
    request.requested_at,
    whole_input AS context_tokens,
    request_usd AS cost_usd,
    if(reason IS NULL, NULL, struct_pack(
        path, line_number := request.line_number - lines_before, reason, miss.tokens, miss.cost_usd, pause_seconds
    )) AS cache_miss
FROM base.own_requests AS request
JOIN base.transcripts USING (transcript_id)
LEFT JOIN derived.cache_misses AS miss USING (transcript_id, request_id, origin)
ASOF JOIN questions.files ON files.transcript_id = request.transcript_id AND request.line_number > after_line
WHERE whole_input > 0 AND is_total IS NOT TRUE
ORDER BY ALL
