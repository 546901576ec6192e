-- Friction and patterns of spend, with all that their trends and their fixes rest on. One row per repository, cause and subject.
--   ...                  the columns of `friction`
--   number               stands for the row, within one query
--   is_pattern           whether it is a pattern of spend or waiting, and no friction
--   size                 the median size of what a pattern is about
--   is_listed            false for a pattern whose rule does not find it worth telling here
--   variant              the variant that most of its sessions had
--   runtimes             the runtimes that met it. Only their sessions could have met it
--   labels               the same for the labels of bundles
--   activities           the same for the programs and tools that met it, or that a cure put in their place
--   is_of_some_runtimes  whether the repository has sessions of other runtimes too
--   is_of_some_labels    whether it has sessions under other labels too
--   tallies              the sums, by name, of what a pattern's rule counts
--   hits                 for each session that met it: the first place, the last time, the first cure, and the sums
WITH sessions AS (
    SELECT session_id, repository, runtime, label, started_at, ended_at FROM questions.covered WHERE is_detailed
),

events AS MATERIALIZED (
    SELECT hash(repository, cause, subject) AS number, *
    FROM (
        SELECT *, false AS is_pattern FROM derived.friction_events
        UNION ALL BY NAME
        SELECT *, true AS is_pattern FROM baseline.patterns WHERE happened_at IS NOT NULL
    )
    JOIN (SELECT session_id, repository, runtime, label FROM sessions) USING (session_id)
),

-- There are many of these, so they hold no lists, which take much memory.
hits AS MATERIALIZED (
    SELECT
        number, session_id, count(*) AS calls, max(happened_at) AS last_at, sum(cost_usd) AS cost_usd, sum(seconds) AS seconds,
        min(variant) AS variant,
        min((cure IS NULL, happened_at, transcript_id, line_number, cure, cure_context)) AS first
    FROM events
    GROUP BY ALL
),

described AS (
    SELECT
        number, repository, cause, subject, is_pattern,
        median(size) AS size,
        bool_and(is_listed) IS NOT FALSE AS is_listed,
        min(happened_at) AS first_at,
        bool_and(happened_at IS NOT NULL) AS is_dated,
        distinct_names(list(DISTINCT runtime)) AS runtimes,
        distinct_names(list(DISTINCT label)) AS labels,
        list(DISTINCT activity) AS met_in
    FROM events
    GROUP BY ALL
),

tallied AS (
    SELECT number, map(list(name ORDER BY name), list(amount ORDER BY name)) AS tallies
    FROM (SELECT number, name, round(sum(amount), 6) AS amount FROM (SELECT number, unnest(tallies, max_depth := 2) FROM events) GROUP BY ALL)
    WHERE amount IS NOT NULL
    GROUP BY number
),

grouped AS MATERIALIZED (
    SELECT * EXCLUDE (met_in, cured_by), distinct_names(met_in || cured_by) AS activities
    FROM described
    JOIN (
        SELECT
            number,
            count(*) AS sessions,
            sum(calls)::BIGINT AS calls,
            max(last_at) AS last_at,
            round(sum(cost_usd), 9) AS cost_usd,
            round(sum(seconds), 3) AS seconds,
            mode(variant ORDER BY variant) AS variant,
            flatten(list(DISTINCT coalesce((first[5] ->> '$[2][*]'), []))) AS cured_by,
            list({
                session_id: session_id, occurred_at: first[2], transcript_id: first[3], line_number: first[4], cure: first[5],
                cure_context: first[6], last_at: last_at, calls: calls, cost_usd: cost_usd, seconds: seconds
            }) AS hits
        FROM hits
        GROUP BY number
    ) USING (number)
),

eligible_sessions AS NOT MATERIALIZED (
    SELECT
        number, session_id, started_at, ended_at, if(is_dated, first_at, NULL) AS first_at, if(is_dated, last_at, NULL) AS last_at,
        list_contains(runtimes, runtime) AS is_same_runtime,
        list_contains(labels, label) AS is_same_label,
        is_same_runtime AND is_same_label AND could_meet(working.activities, grouped.activities) AS counts
    FROM grouped
    JOIN (FROM sessions JOIN derived.working_sessions USING (session_id)) AS working
        ON working.repository IS NOT DISTINCT FROM grouped.repository
),

counted AS MATERIALIZED (
    SELECT
        number,
        count(*) FILTER (counts) AS all_sessions,
        count(*) FILTER (counts AND ended_at < first_at) AS earlier_sessions,
        count(*) FILTER (counts AND started_at > last_at) AS later_sessions,
        min(started_at) FILTER (counts) AS oldest_at,
        max(ended_at) FILTER (counts) AS newest_at,
        NOT bool_and(is_same_runtime) AS is_of_some_runtimes,
        NOT bool_and(is_same_label) AS is_of_some_labels
    FROM eligible_sessions
    GROUP BY number
),

since_first AS (
    SELECT number, session_id, started_at, started_at > eligible_sessions.last_at AS is_after, hits.calls IS NOT NULL AS has_met
    FROM eligible_sessions
    SEMI JOIN (FROM counted JOIN grouped USING (number) WHERE later_sessions >= 5 AND sessions >= 3) USING (number)
    LEFT JOIN hits USING (number, session_id)
    WHERE counts AND ended_at >= eligible_sessions.first_at
),

tested AS (
    SELECT
        grouped.*, coalesce(tallies, MAP {}) AS tallies,
        counted.* EXCLUDE (number, earlier_sessions, later_sessions),
        coalesce(earlier_sessions, 0) AS earlier_sessions,
        coalesce(later_sessions, 0) AS later_sessions,
        greatest(all_sessions - earlier_sessions - later_sessions, sessions) AS sessions_meanwhile,
        -- The chance that, of steady friction, all sessions but the last would fall after the earlier ones.
        exp(
            lgamma(sessions_meanwhile) - lgamma(sessions_meanwhile - sessions + 1)
            - lgamma(sessions_meanwhile + earlier_sessions) + lgamma(sessions_meanwhile + earlier_sessions - sessions + 1)
        ) AS by_chance,
        evidence, rate_before * size_before AS independent_hits
    FROM grouped
    LEFT JOIN tallied USING (number)
    LEFT JOIN counted USING (number)
    LEFT JOIN tested_drops(since_first) USING (number)
)

SELECT
    * EXCLUDE (is_dated, all_sessions, earlier_sessions, oldest_at, newest_at, by_chance, evidence, independent_hits),
    CASE
        -- A session without times may be the newest of all, or the oldest.
        WHEN NOT is_dated THEN 'ongoing'
        -- This asks more than a verdict does, since the end of the period was chosen to fit.
        WHEN evidence >= 3 AND independent_hits >= 3 THEN 'gone'
        WHEN first_at > newest_at - INTERVAL 14 DAY AND earlier_sessions >= 5
            AND (oldest_at < newest_at - INTERVAL 28 DAY OR by_chance < 0.05) THEN 'new'
        ELSE 'ongoing'
    END AS trend
FROM tested
