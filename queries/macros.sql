-- The expressions that several files share. Each statement is run when a query first uses it.

CREATE MACRO is_friction(cause) AS cause IS NOT NULL AND NOT list_contains(getvariable('ordinary_causes'), cause);

-- Rows without a time are put in order on a clock that starts in 1970.
CREATE MACRO known_time(moment) AS if(moment >= TIMESTAMPTZ '1971-01-01 00:00:00Z', moment, NULL);

CREATE MACRO is_in_period(moment) AS
    (getvariable('since') IS NULL OR moment >= getvariable('since')) AND (getvariable('until') IS NULL OR moment < getvariable('until'));

CREATE MACRO is_under_roots(paths) AS len(getvariable('roots')) = 0 OR list_bool_or([
    list_bool_or([starts_with(file || getvariable('separator'), root) FOR root IN getvariable('roots')]) FOR file IN paths
]);

-- "Bug fix", "bug-fix" and "bug_fix" are one job type.
CREATE MACRO job_key(name) AS regexp_replace(lower(trim(name)), '[\s_-]+', '_', 'g');

CREATE MACRO distinct_names(names) AS list_sort(list_distinct(coalesce(names, [])));

CREATE MACRO has_finding(r, kind, severity) AS
    list_contains(CASE severity WHEN 'problem' THEN r.problem_kinds WHEN 'warning' THEN r.warning_kinds ELSE r.note_kinds END, kind);

-- Adds up pieces of spend by their `key`, and then all of them. The cost per 100 lines leaves out incomplete sessions.
CREATE MACRO summed_spend(pieces) AS TABLE
    SELECT
        key,
        grouping(key) = 1 AS is_total,
        count(DISTINCT session_id) AS sessions,
        coalesce(sum(COLUMNS('^((unpriced_)?requests|(input|output|cache_read|cache_write)_tokens|(costed_)?lines)$')), 0)::BIGINT,
        round(sum(cost_usd), 9) AS cost_usd,
        100 * round(sum(cost_usd) FILTER (lacks_lines IS NOT TRUE), 9) / nullif(sum(costed_lines), 0) AS cost_per_100_lines,
        count(DISTINCT session_id) FILTER (lacks_lines) AS sessions_with_incomplete_lines,
        coalesce(bool_or(cost_is_lower_bound), false) AS cost_is_lower_bound
    FROM query_table(pieces)
    GROUP BY ROLLUP (key);
