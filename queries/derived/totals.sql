-- The figures that `sessions` and `transcripts` share. One row per transcript, and one per session.
--   ...                the columns of `sessions`, without those that say where it took place
--   transcript_id      the agent; for a whole session, that session's id
--   is_session         whether the row is a whole session
--   role               the agent's; `main` for a whole session
--   unpriced_requests  requests whose cost is unknown
--   is_from_runtime    as in `derived.charges`
--   is_priced          as in `derived.charges`
WITH calls AS (
    SELECT
        transcript_id,
        count(*) AS tool_calls,
        count(*) FILTER (status IN ('ok', 'failed')) AS finished_calls,
        count(*) FILTER (status = 'failed') AS failed_calls,
        count(*) FILTER (status = 'refused') AS refused_calls,
        count(*) FILTER (status = 'unknown') AS unknown_calls,
        count(*) FILTER (refused_by = 'hook') AS hook_blocks,
        count(test_outcome) AS test_runs,
        count(*) FILTER (test_outcome = 'failed') AS failed_test_runs,
        sum(lines_added) AS lines_added,
        sum(lines_removed) AS lines_removed,
        sum(scratch_lines) AS scratch_lines,
        sum(commits) AS commits,
        count(*) FILTER (status IN ('ok', 'failed') AND is_friction(cause)) AS friction_calls
    FROM base.own_calls
    GROUP BY transcript_id
),

spend AS (
    SELECT
        transcript_id,
        sum(COLUMNS('^(input|output|cache_read|cache_write)_tokens$|^(list_price|cost|runtime)_usd$|^unpriced_requests$|_ms$')),
        arg_min(first_context, first_line) AS first_context,
        max(peak_context) AS peak_context,
        bool_or(is_from_runtime) AS is_from_runtime,
        bool_or(is_priced) AS is_priced,
        bool_or(is_lower_bound) AS is_lower_bound
    FROM derived.charges
    GROUP BY transcript_id
),

models AS (
    SELECT transcript_id, arg_max(model, (output_tokens, model)) AS model
    FROM (SELECT transcript_id, model, sum(output_tokens) AS output_tokens FROM derived.charges WHERE NOT is_rollup_remainder GROUP BY ALL)
    GROUP BY transcript_id
),

prompts AS (
    SELECT transcript_id, count(*) AS human_turns FROM base.own_prompts GROUP BY transcript_id
),

events AS (
    SELECT
        transcript_id,
        count(*) FILTER (kind = 'compaction') AS compactions,
        count(*) FILTER (kind = 'interruption') AS interruptions
    FROM base.own_events
    GROUP BY transcript_id
),

summed AS (
    SELECT
        session_id,
        if(is_session, session_id, transcripts.transcript_id) AS transcript_id,
        is_session,
        -- Where a session's agents differ, the main one speaks for it.
        arg_min(COLUMNS('^(runtime|runtime_version|model)$'), (parent_id IS NOT NULL, rank)),
        if(is_session, 'main', min(role)) AS role,
        min(started_at) AS started_at,
        max(ended_at) AS ended_at,
        count(*) FILTER (role = 'subagent' AND parent_id IS NOT NULL) AS subagents,
        arg_max(permission_mode, (permission_rank, permission_mode)) AS permission_mode,
        coalesce(sum(COLUMNS('^(human_turns|hook_blocks|unpriced_requests)$|^(tool|finished|failed|refused|unknown)_calls$|test_runs$|^lines_|_tokens$')), 0)::BIGINT,
        coalesce(sum(inherited_calls) FILTER (parent_id IS NULL), 0)::BIGINT AS inherited_calls,
        nullif(arg_max(last_outcome, (last_test_at, transcripts.transcript_id)), 'unknown') = 'passed' AS ended_green,
        round(sum(COLUMNS('_usd$')), 9),
        bool_or(is_from_runtime) AS is_from_runtime,
        bool_or(is_priced) AS is_priced,
        bool_or(transcripts.transcript_id IN (SELECT transcript_id FROM derived.uncounted_lines)) AS lines_are_incomplete,
        min(reward) FILTER (parent_id IS NULL) AS reward,
        -- A subagent's tokens may be within the main agent's total.
        coalesce(string_split(arg_min_null(unrecorded, (parent_id IS NOT NULL, rank)), ','), []) AS unrecorded,
        -- These are the main agent's alone, since subagents work at the same time and have contexts of their own.
        min(first_context) FILTER (NOT is_fork AND (parent_id IS NULL OR NOT is_session)) AS opening_tokens,
        max(peak_context) FILTER (parent_id IS NULL OR NOT is_session) AS peak_context_tokens,
        sum(model_ms) FILTER (parent_id IS NULL OR NOT is_session) / 1000 AS model_seconds,
        sum(tool_ms) FILTER (parent_id IS NULL OR NOT is_session) / 1000 AS tool_seconds,
        sum(person_ms) FILTER (parent_id IS NULL) / 1000 AS person_seconds,
        if(bool_and(is_detailed), coalesce(sum(scratch_lines), 0), NULL)::BIGINT AS scratch_lines,
        if(bool_and(is_detailed), coalesce(sum(friction_calls), 0), NULL)::BIGINT AS friction_calls,
        if(bool_and(is_detailed), coalesce(sum(compactions), 0), NULL)::BIGINT AS compactions,
        if(bool_and(is_detailed), coalesce(sum(interruptions), 0), NULL)::BIGINT AS interruptions,
        if(bool_and(is_detailed), coalesce(sum(commits), 0), NULL)::BIGINT AS commits,
        if(bool_and(is_detailed), list_sort(list_distinct(flatten(list(string_split(pull_requests, ' '))))), NULL) AS pull_requests,
        CASE
            WHEN bool_or(is_lower_bound OR (contains(unrecorded, 'input') AND is_from_runtime IS NOT TRUE) OR (is_session AND session_id IN (SELECT * FROM derived.missing_agents))) THEN true
            WHEN bool_and(is_detailed) THEN false
        END AS cost_is_lower_bound
    FROM base.transcripts
    LEFT JOIN calls USING (transcript_id)
    LEFT JOIN spend USING (transcript_id)
    LEFT JOIN models USING (transcript_id)
    LEFT JOIN events USING (transcript_id)
    LEFT JOIN prompts USING (transcript_id)
    LEFT JOIN (SELECT transcript_id, ordered_at AS last_test_at, outcome AS last_outcome FROM derived.last_runs) USING (transcript_id)
    -- With this many aggregates, GROUPING SETS are slower.
    CROSS JOIN (VALUES (true), (false)) AS levels (is_session)
    GROUP BY 1, 2, is_session
)

SELECT
    * EXCLUDE (lacks_input) REPLACE (
        if(list_contains(unrecorded, 'order'), NULL, ended_green) AS ended_green,
        if(list_contains(unrecorded, 'output'), nullif(output_tokens, 0), output_tokens) AS output_tokens,
        if(list_contains(unrecorded, 'lines'), NULL, lines_added) AS lines_added,
        if(list_contains(unrecorded, 'lines'), NULL, lines_removed) AS lines_removed,
        if(lacks_input, NULL, input_tokens) AS input_tokens,
        if(lacks_input, NULL, cache_read_tokens) AS cache_read_tokens,
        if(lacks_input, NULL, cache_write_tokens) AS cache_write_tokens
    ),
    failed_calls / nullif(finished_calls, 0) AS failure_rate,
    model_seconds + tool_seconds + coalesce(person_seconds, 0) AS active_seconds,
    CASE
        WHEN cost_usd IS NULL THEN NULL
        WHEN unpriced_requests > 0 THEN 'partial'
        WHEN is_from_runtime AND is_priced THEN 'mixed'
        WHEN is_from_runtime THEN 'runtime'
        ELSE 'priced'
    END AS cost_source,
    if(lines_are_incomplete, NULL, 100 * cost_usd / nullif(lines_added + lines_removed, 0)) AS cost_per_100_lines
FROM (
    SELECT *, list_contains(unrecorded, 'input') AND input_tokens + cache_read_tokens + cache_write_tokens = 0 AS lacks_input
    FROM summed
)
