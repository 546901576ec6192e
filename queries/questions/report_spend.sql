-- Where did the money and the time of a report's sessions go? One row, from the `session_rows` that it keeps.
WITH pieces AS (
    SELECT session_id, [grouping_name, name] AS key, cost_usd, costed_lines, lacks_lines, is_lower_bound AS cost_is_lower_bound
    FROM (SELECT session_id, lines_are_incomplete AS lacks_lines, unnest(parts, max_depth := 2) FROM session_rows)
    UNPIVOT INCLUDE NULLS (name FOR grouping_name IN (repository, project, model, week))
    UNION ALL
    SELECT session_id, ['kind', part.kind], part.cost_usd, NULL, NULL, cost_is_lower_bound
    FROM (SELECT session_id, cost_is_lower_bound, unnest(kinds) AS part FROM session_rows)
),

groupings AS (
    SELECT key[1] AS grouping_name, list(struct_update(amount, key := key[2]) ORDER BY cost_usd DESC NULLS LAST, key) AS rows
    FROM summed_spend('pieces') AS amount
    WHERE NOT is_total
    GROUP BY grouping_name
),

summaries AS (
    SELECT
        session_id, repository, make_timestamptz(started_us) AS started_at, cost_usd, cost_is_lower_bound, active_seconds,
        distinct_names(problems) AS problem_kinds, distinct_names(warnings) AS warning_kinds
    FROM session_rows
),

last_week AS (
    SELECT
        count(*) AS sessions, round(sum(cost_usd), 9) AS cost_usd,
        coalesce(bool_or(cost_is_lower_bound OR unpriced_requests > 0 OR (cost_usd IS NULL AND requests > 0)), false)
            AS cost_is_lower_bound
    FROM session_rows
    WHERE make_timestamptz(started_us)::DATE > (SELECT make_timestamptz(max(ended_us))::DATE - 7 FROM session_rows)
)

SELECT
    (SELECT last_week FROM last_week) AS last_week,
    round(sum(COLUMNS('_seconds$')), 3),
    round(sum(cache_miss_usd) FILTER (cacheable_usd > 0), 9) AS cache_miss_usd,
    (SELECT coalesce(map_from_entries(list((grouping_name, rows) ORDER BY grouping_name)), MAP {}) FROM groupings) AS by,
    (
        SELECT coalesce(list(summaries ORDER BY started_at DESC NULLS LAST, session_id), []) FROM summaries
        WHERE len(problem_kinds) + len(warning_kinds) > 0
    ) AS flagged_sessions,
    (SELECT coalesce(list(summaries ORDER BY cost_usd DESC, session_id), [])[:5] FROM summaries WHERE cost_usd > 0) AS expensive_sessions
FROM session_rows
