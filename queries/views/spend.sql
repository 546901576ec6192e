-- What was spent, and when? The rows add up to what `debrief cost` gives: unlike in other views, `since` and `until` cut
-- through sessions. One row per agent, model, branch and quarter of an hour, and one for what a runtime's own total
-- holds beyond its requests.
--   session_id           the session
--   transcript_id        the agent
--   spent_at             the row's first request
--   repository           as in `sessions`
--   project              as in `sessions`
--   runtime              as in `sessions`
--   model                as recorded, or `(beyond the recorded requests)`
--   branch               as in `requests`
--   requests             how many
--   input_tokens         uncached input
--   output_tokens        output, reasoning included
--   cache_read_tokens    input read from the cache
--   cache_write_tokens   input written to the cache
--   cost_usd             the runtime's own figure, or else the list price; null if there is neither
--   cost_is_lower_bound  whether a price, a subagent's file or a final output count is missing
SELECT
    session_id, transcript_id, happened_at AS spent_at, repository, project, runtime, model, branch,
    coalesce(COLUMNS('^(requests|(input|output|cache_read|cache_write)_tokens)$'), 0)::BIGINT,
    round(cost_usd, 12) AS cost_usd,
    coalesce(is_lower_bound OR lacks_agent, false) AS cost_is_lower_bound
FROM questions.spend
WHERE lines IS NULL AND is_in_period(happened_at)
ORDER BY spent_at, transcript_id, model, branch
