-- The requests of the session `story_id` that have a context. One row each, with its place and any cache miss.
-- Uses: steps.cache_misses, steps.file_starts, steps.own_requests, steps.scoped_transcripts
SELECT
    coalesce(file_path, agent.path) AS path,
    request.line_number - coalesce(lines_before, 0) AS line_number,
    parent_id IS NULL AS is_main,
    request.requested_at,
    whole_input AS context_tokens,
    request_usd AS cost_usd,
    if(reason IS NULL, NULL, {
        path: coalesce(file_path, agent.path), line_number: request.line_number - coalesce(lines_before, 0),
        reason: reason, tokens: miss.tokens, cost_usd: miss.cost_usd, pause_seconds: pause_seconds
    }) AS cache_miss
FROM steps.own_requests AS request
JOIN steps.scoped_transcripts AS agent USING (transcript_id)
LEFT JOIN steps.cache_misses AS miss USING (transcript_id, request_id, origin)
ASOF LEFT JOIN steps.file_starts AS file ON file.transcript_id = request.transcript_id AND request.line_number > lines_before
WHERE request.session_id = getvariable('story_id') AND whole_input > 0 AND is_total IS NOT TRUE
ORDER BY ALL
