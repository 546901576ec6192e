-- What do a report's sessions add up to? One row, from the `session_rows` that it keeps.
WITH agents AS (
    SELECT unnest(agents, max_depth := 2) FROM session_rows
),

corpus AS (
    SELECT includes_subagents, coalesce(sum(COLUMNS(* EXCLUDE (includes_subagents, is_main))), 0)::BIGINT
    FROM (VALUES (false), (true)) AS sides (includes_subagents)
    LEFT JOIN agents ON includes_subagents OR is_main
    GROUP BY includes_subagents
),

spent AS (
    SELECT
        * REPLACE (cost_is_lower_bound OR unpriced_requests > 0 AS cost_is_lower_bound),
        NULL::VARCHAR AS key, lines_are_incomplete AS lacks_lines
    FROM session_rows
    WHERE requests > 0 OR lines > 0 OR cost_usd IS NOT NULL
),

tools AS (
    SELECT tool, sum(COLUMNS('calls$'))::BIGINT FROM (SELECT unnest(tools, max_depth := 2) FROM session_rows) GROUP BY tool
),

failing_tools AS (
    SELECT *, failed_calls / finished_calls AS failure_rate FROM tools WHERE failed_calls > 0
),

named AS (
    SELECT 'runtime' AS tally, runtime AS name FROM session_rows
    UNION ALL
    SELECT 'cost_source', coalesce(cost_source, 'unknown') FROM session_rows
    UNION ALL
    SELECT 'problem', unnest(problems) FROM session_rows
    UNION ALL
    SELECT 'warning', unnest(warnings) FROM session_rows
),

tallies AS (
    SELECT tally, map_from_entries(list((name, count) ORDER BY count DESC, name)) AS counts
    FROM (SELECT tally, name, count(*) AS count FROM named GROUP BY ALL)
    GROUP BY tally
)

SELECT
    count(*) AS sessions,
    make_timestamptz(min(started_us)) AS first_at,
    make_timestamptz(max(ended_us)) AS last_at,
    coalesce((SELECT counts FROM tallies WHERE tally = 'runtime'), MAP {}) AS sessions_by_runtime,
    coalesce((SELECT counts FROM tallies WHERE tally = 'cost_source'), MAP {}) AS sessions_by_cost_source,
    coalesce((SELECT counts FROM tallies WHERE tally = 'problem'), MAP {}) AS problems_by_kind,
    coalesce((SELECT counts FROM tallies WHERE tally = 'warning'), MAP {}) AS warnings_by_kind,
    (SELECT corpus FROM corpus WHERE NOT includes_subagents) AS top_level,
    (SELECT corpus FROM corpus WHERE includes_subagents) AS with_subagents,
    (SELECT total FROM summed_spend('spent') AS total WHERE is_total) AS spend,
    (SELECT coalesce(list(failing_tools ORDER BY failed_calls DESC, calls DESC, tool), [])[:5] FROM failing_tools)
        AS failing_tools
FROM session_rows
