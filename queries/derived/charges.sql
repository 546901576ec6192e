-- What the requests cost. One row for each agent, model, branch and quarter of an hour, which is fine enough for any
-- zone's days, and one for what each rollup holds beyond the requests that can be seen.
--   session_id           the session
--   transcript_id        the agent
--   model                as recorded
--   branch               as in `requests`
--   charged_at           the first request
--   last_charged_at      the last one
--   requests             how many
--   input_tokens         uncached input
--   output_tokens        output
--   cache_read_tokens    input read from the cache
--   cache_write_tokens   input written to the cache
--   model_ms             the time that went to the model
--   tool_ms              to tools
--   person_ms            to the person
--   list_price_usd       the requests at their list prices
--   cost_usd             what the row adds to the cost
--   runtime_usd          what it adds to the runtime's own total
--   is_from_runtime      whether the runtime's own figure covers some of it
--   is_priced            whether some of it rests on list prices alone
--   unpriced_requests    requests whose cost is unknown
--   is_lower_bound       whether some request has no price, or no final count of its output
--   input_usd            the list price of its uncached input
--   cache_read_usd       that of its cache reads
--   cache_write_usd      that of its cache writes
--   output_usd           that of its output
--   first_line           the line of its first request
--   first_context        that request's context
--   peak_context         its largest context
--   is_rollup_remainder  whether it is what a rollup holds beyond the requests
WITH seen AS (
    SELECT
        requests.session_id,
        requests.transcript_id,
        model,
        branch,
        rollup_period,
        min(requested_at) AS charged_at,
        max(requested_at) AS last_charged_at,
        count(*) AS requests,
        sum(COLUMNS('^(input|output|cache_read|cache_write)_tokens$|^(model|tool|person)_ms$'))::BIGINT,
        sum(list_price_usd) AS list_price_usd,
        sum(request_usd) AS cost_usd,
        sum(reported_usd) FILTER (rollup_period IS NULL) AS runtime_usd,
        bool_or(rollup_period IS NOT NULL OR reported_usd IS NOT NULL) AS is_from_runtime,
        bool_or(rollup_period IS NULL AND reported_usd IS NULL AND list_price_usd IS NOT NULL) AS is_priced,
        count(*) FILTER (rollup_period IS NULL AND has_tokens AND request_usd IS NULL) AS unpriced_requests,
        unpriced_requests > 0 OR count(*) FILTER (rollup_period IS NULL AND reported_usd IS NULL AND NOT is_output_final) > 0
            AS is_lower_bound,
        sum(COLUMNS('^(input|cache_write|cache_read|output)_usd$')),
        min(requests.line_number) FILTER (has_context) AS first_line,
        arg_min(whole_input, requests.line_number) FILTER (has_context) AS first_context,
        max(whole_input) FILTER (has_context) AS peak_context
    FROM base.own_requests AS requests
    LEFT JOIN derived.rollups
        ON rollups.session_id = requests.session_id
        AND coalesce(requested_at >= covers_from, true)
        AND if(
            requests.transcript_id = rollups.transcript_id,
            requests.line_number BETWEEN after_line AND rollups.line_number,
            coalesce(requested_at < covers_until, covers_until IS NULL)
        )
    GROUP BY
        requests.session_id, requests.transcript_id, model, branch, rollup_period, epoch_us(requested_at) // 900000000,
        requested_at >= getvariable('since'), requested_at < getvariable('until')
),

beyond AS (
    SELECT
        rollups.session_id,
        rollups.transcript_id,
        max(charged_at) AS charged_at,
        arg_max_null(branch, charged_at) AS branch,
        own_usd - coalesce(sum(cost_usd), 0) AS cost_usd,
        own_usd AS runtime_usd
    FROM derived.rollups
    LEFT JOIN seen USING (session_id, rollup_period)
    GROUP BY rollups.session_id, rollups.transcript_id, rollup_period, own_usd
)

SELECT * EXCLUDE (rollup_period), false AS is_rollup_remainder FROM seen
UNION ALL BY NAME
SELECT *, true AS is_from_runtime, true AS is_rollup_remainder FROM beyond
