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

CREATE MACRO could_meet(done, needed) AS len(needed) = 0 OR list_has_any(done, needed);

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

-- Has a trouble become clearly rarer? The table has a row for each session that could have met it: the trouble's `number`,
-- `started_at`, `is_after` and `has_met`. `evidence` is the drop in standard errors, or 0 if it is no clear one.
-- Sessions of one day count for less, and so do all of them if the trouble came in bursts.
CREATE MACRO tested_drops(sessions) AS TABLE
    WITH weighed AS (
        SELECT
            *, started_at::DATE AS day,
            1 / (0.85 + 0.15 * count(*) OVER (PARTITION BY number, is_after, started_at::DATE)) AS weight,
            has_met AND lag(has_met) OVER (PARTITION BY number ORDER BY started_at, session_id) IS NOT TRUE AS starts_burst
        FROM query_table(sessions)
    ),

    summed AS (
        SELECT
            number,
            count(*) FILTER (NOT is_after) AS of_before, count(*) FILTER (has_met AND NOT is_after) AS met_before,
            count(*) FILTER (is_after) AS of_after, count(*) FILTER (has_met AND is_after) AS met_after,
            count(DISTINCT day) FILTER (has_met AND NOT is_after) >= 2 AND count(DISTINCT day) FILTER (is_after) >= 3 AS has_days,
            sum(weight) FILTER (NOT is_after) / of_before AS day_weight,
            -- Without bursts, the sessions that met it would fall into about so many runs.
            2 * met_before * (of_before - met_before + 1) / of_before / count(*) FILTER (starts_burst AND NOT is_after) - 1 AS burstiness,
            -- The period begins with a session that met it, which therefore says nothing.
            (sum(weight) FILTER (NOT is_after) - day_weight) / greatest(burstiness * day_weight, 1) AS size_before,
            sum(weight) FILTER (is_after) / greatest(burstiness * day_weight, 1) AS size_after,
            (met_before - 1) / nullif(of_before - 1, 0) AS rate_before,
            met_after / nullif(of_after, 0) AS rate_after
        FROM weighed
        GROUP BY number
    )

    SELECT
        *,
        coalesce(if(
            has_days AND rate_after <= 0.4 * rate_before AND rate_before * of_after >= 5 AND rate_before * size_before >= 2,
            (arcsine(rate_before, size_before) - arcsine(rate_after, size_after)) / sqrt(1 / (size_before + 0.5) + 1 / (size_after + 0.5)),
            0
        ), 0) AS evidence
    FROM summed;

-- A share of so many sessions, on a scale on which its standard error depends only on their number.
CREATE MACRO arcsine(rate, size) AS 2 * asin(sqrt(greatest(rate * size + 0.375, 0) / (size + 0.75)));
