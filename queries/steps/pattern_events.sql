-- Each time that a pattern of spend or waiting showed. The patterns overlap, so their costs must not be added up.
--   ...      the columns of `steps.friction_events`; `cause` is the pattern
--   tokens   the size of the context or the result, where the pattern is about one
--   program  the program that waited for approval
-- Uses: known_time, steps.cache_misses, steps.carried_results, steps.own_calls, steps.own_events, steps.own_requests,
-- steps.scoped_transcripts, steps.spend
WITH openings AS (
    SELECT
        session_id, transcript_id, repository, runtime, min(charged_at) AS happened_at, min(first_line) AS line_number,
        arg_min(first_context, first_line) AS tokens
    FROM steps.spend
    JOIN steps.scoped_transcripts USING (session_id, transcript_id)
    WHERE parent_id IS NULL AND NOT is_fork AND first_context IS NOT NULL
    GROUP BY ALL
),

-- It has grown if it is well above that of the repository's first ten sessions.
large_openings AS (
    SELECT *, if(tokens >= 30000, 'heavy', 'growing') AS sign
    FROM (SELECT *, row_number() OVER (PARTITION BY repository, runtime ORDER BY happened_at, transcript_id) AS number FROM openings)
    QUALIFY tokens >= 30000 OR (
        number > 10 AND tokens >= 1.25 * median(tokens) FILTER (number <= 10) OVER (PARTITION BY repository, runtime) + 2000
    )
),

contexts AS (
    SELECT
        transcript_id,
        min(own_requests.session_id) AS session_id,
        sum(least(tokens, cache_read_tokens) * cache_read_rate) AS opening_usd,
        count(*) FILTER (is_long) AS long_requests,
        sum(list_price_usd) FILTER (is_long) AS long_usd,
        min(own_requests.line_number) FILTER (is_long) AS long_line,
        min(requested_at) FILTER (is_long) AS long_at,
        max(whole_input) AS peak
    FROM steps.own_requests
    LEFT JOIN large_openings USING (transcript_id)
    WHERE is_aside IS NOT TRUE AND (tokens IS NOT NULL OR is_long)
    GROUP BY transcript_id
),

waits AS MATERIALIZED (
    SELECT
        own_calls.session_id, transcript_id, line_number, called_at, category, target, approval_ms, waited_ms,
        test_outcome IS NOT NULL AS runs_tests, repository
    FROM steps.own_calls
    JOIN steps.scoped_transcripts USING (transcript_id)
    WHERE approval_ms > 0 OR (category = 'shell' AND waited_ms > 0 AND target NOT IN ('sleep', 'wait'))
),

-- Any one call may have waited for an approval, so three runs in four must be slow.
slow_commands AS (
    SELECT repository, category, target, runs_tests
    FROM waits
    GROUP BY ALL
    HAVING quantile_cont(coalesce(waited_ms, 0), 0.25) >= 20000 AND count(*) >= 10
)

SELECT
    session_id, transcript_id, line_number, requested_at AS happened_at, 'cache_' || reason AS cause, NULL::VARCHAR AS sign,
    NULL::VARCHAR AS subject, cost_usd, NULL::DOUBLE AS seconds, tokens
FROM steps.cache_misses
UNION ALL
SELECT large_openings.session_id, transcript_id, line_number, happened_at, 'opening_context', sign, NULL, opening_usd, NULL, tokens
FROM large_openings JOIN contexts USING (transcript_id)
UNION ALL
SELECT session_id, transcript_id, long_line, long_at, 'long_context', NULL, NULL, long_usd, NULL, peak
FROM contexts WHERE long_requests > 0
UNION ALL
SELECT
    session_id, transcript_id, line_number, called_at, 'large_result', if(program IS NULL, 'tool', 'command'),
    coalesce(program, tool), cost_usd, NULL, result_bytes // 4
FROM steps.carried_results WHERE result_bytes >= 24000 AND later_requests >= 10
UNION ALL
SELECT
    session_id, transcript_id, line_number, called_at, 'slow_command', if(runs_tests, 'tests', 'other'), target, NULL,
    waited_ms / 1000, NULL
FROM waits
SEMI JOIN slow_commands AS slow
    ON (slow.repository, slow.category, slow.target, slow.runs_tests)
    IS NOT DISTINCT FROM (waits.repository, waits.category, waits.target, waits.runs_tests)
WHERE approval_ms IS NULL
UNION ALL
SELECT session_id, transcript_id, line_number, known_time(ordered_at), kind, NULL, NULL, NULL, NULL, NULL
FROM steps.own_events WHERE kind = 'instructions_cut'
UNION ALL BY NAME
SELECT
    session_id, transcript_id, line_number, called_at AS happened_at, 'approval_wait' AS cause,
    if(category = 'shell', 'commands', 'files') AS sign, sign AS subject, approval_ms / 1000 AS seconds,
    if(category = 'shell', target, NULL) AS program
FROM waits WHERE approval_ms > 0
