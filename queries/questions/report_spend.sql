-- Where did the money and the time of a report's sessions go? One row. `session_rows` are as in report_totals.
-- Uses: nothing
WITH parts AS (
    SELECT session_id, lines_are_incomplete, unnest(parts, max_depth := 2) FROM session_rows
),

grouped AS (
    SELECT grouping_name, key, count(DISTINCT session_id) AS sessions, round(sum(cost_usd), 9) AS cost_usd,
        100 * round(sum(cost_usd) FILTER (lines_are_incomplete IS NOT TRUE), 9) / nullif(sum(costed_lines), 0) AS cost_per_100_lines,
        count(DISTINCT session_id) FILTER (lines_are_incomplete) AS sessions_with_incomplete_lines,
        coalesce(bool_or(is_lower_bound), false) AS cost_is_lower_bound
    FROM (
        SELECT * FROM parts UNPIVOT INCLUDE NULLS (key FOR grouping_name IN (repository, project, model))
        UNION ALL BY NAME
        SELECT 'kind' AS grouping_name, session_id, cost_is_lower_bound AS is_lower_bound, part.kind AS key, part.cost_usd
        FROM (SELECT session_id, cost_is_lower_bound, unnest(kinds) AS part FROM session_rows)
    )
    GROUP BY grouping_name, key
),

groupings AS (
    SELECT grouping_name, list(struct_pack(*COLUMNS(* EXCLUDE (grouping_name))) ORDER BY cost_usd DESC NULLS LAST, key) AS rows
    FROM grouped
    GROUP BY grouping_name
),

summaries AS (
    SELECT
        session_id, repository, make_timestamptz(started_us) AS started_at, cost_usd, cost_is_lower_bound, active_seconds,
        list_sort(list_distinct(coalesce(problems, []))) AS problem_kinds,
        list_sort(list_distinct(coalesce(warnings, []))) AS warning_kinds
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
