-- Friction and patterns of spend, with all that their trends and their fixes rest on. One row per repository, cause and subject.
--   ...                  the columns of `friction`
--   is_pattern           whether it is a pattern of spend or waiting, and no friction
--   tokens               the median size of the context or the result, for a pattern that is about one
--   variant              the variant that most of its sessions had
--   runtimes             the runtimes that met it. Only their sessions count as chances to meet it
--   labels               the same for the labels of bundles
--   is_of_some_runtimes  whether the repository has sessions of other runtimes too
--   is_of_some_labels    whether it has sessions under other labels too
--   quiet_seconds        from the last time that it showed to the end of the newest session that could have met it
--   hits                 for each session that met it, newest first: the first place, the last time, and the sums
WITH sessions AS (
    SELECT session_id, repository, runtime, label, started_at, ended_at FROM questions.covered WHERE is_detailed
),

hits AS (
    SELECT
        repository, cause, subject, session_id, runtime, label, is_pattern,
        median(tokens) AS tokens,
        mode(variant ORDER BY variant) AS variant,
        count(*) AS calls,
        min(happened_at) AS first_at,
        max(happened_at) AS last_at,
        sum(cost_usd) AS cost_usd,
        bool_and(happened_at IS NOT NULL) AS is_dated,
        sum(seconds) AS seconds,
        arg_min({'transcript_id': transcript_id, 'line_number': line_number}, (happened_at, transcript_id, line_number)) AS place
    FROM (
        SELECT *, false AS is_pattern FROM derived.friction_events
        UNION ALL BY NAME
        SELECT *, true AS is_pattern FROM baseline.patterns WHERE happened_at IS NOT NULL
    )
    JOIN sessions USING (session_id)
    GROUP BY ALL
),

grouped AS (
    SELECT
        row_number() OVER () AS number,
        repository, cause, subject, is_pattern,
        median(tokens)::BIGINT AS tokens,
        count(*) AS sessions,
        sum(calls)::BIGINT AS calls,
        min(first_at) AS first_at,
        max(last_at) AS last_at,
        bool_and(is_dated) AS is_dated,
        round(sum(cost_usd), 9) AS cost_usd,
        round(sum(seconds), 3) AS seconds,
        mode(variant ORDER BY variant) AS variant,
        list_sort(list(DISTINCT runtime)) AS runtimes,
        list_sort(list(DISTINCT label)) AS labels,
        list(struct_pack(session_id, place, last_at, calls, cost_usd, seconds) ORDER BY last_at DESC, session_id) AS hits
    FROM hits
    GROUP BY repository, cause, subject, is_pattern
),

eligible_sessions AS (
    SELECT
        number, started_at, ended_at, if(is_dated, first_at, NULL) AS first_at, if(is_dated, last_at, NULL) AS last_at,
        list_contains(runtimes, runtime) AS is_same_runtime,
        list_contains(labels, label) AS is_same_label,
        is_same_runtime AND is_same_label AS counts
    FROM grouped
    JOIN (SELECT * FROM sessions SEMI JOIN derived.working_sessions USING (session_id)) AS working
        ON working.repository IS NOT DISTINCT FROM grouped.repository
),

counted AS (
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

-- If it were steady, any session would be as likely to meet it as any other. These are the chances that, even so, all
-- but the first would fall before the later sessions; and that all but the last would fall after the earlier ones.
tested AS (
    SELECT
        grouped.* EXCLUDE (number),
        counted.* EXCLUDE (number, earlier_sessions, later_sessions),
        coalesce(earlier_sessions, 0) AS earlier_sessions,
        coalesce(later_sessions, 0) AS later_sessions,
        greatest(all_sessions - earlier_sessions - later_sessions, sessions) AS sessions_meanwhile,
        lgamma(sessions_meanwhile) - lgamma(sessions_meanwhile - sessions + 1) AS log_ways,
        list_transform([later_sessions, earlier_sessions], lambda free: exp(
            log_ways - lgamma(sessions_meanwhile + free) + lgamma(sessions_meanwhile + free - sessions + 1)
        )) AS by_chance
    FROM grouped
    LEFT JOIN counted USING (number)
)

SELECT
    * EXCLUDE (is_dated, all_sessions, earlier_sessions, oldest_at, newest_at, log_ways, by_chance),
    epoch(newest_at) - epoch(last_at) AS quiet_seconds,
    CASE
        -- A session without times may be the newest of all, or the oldest.
        WHEN NOT is_dated THEN 'ongoing'
        WHEN sessions >= 3 AND later_sessions >= 5 AND by_chance[1] < 0.02 THEN 'gone'
        WHEN first_at > newest_at - INTERVAL 14 DAY AND earlier_sessions >= 5
            AND (oldest_at < newest_at - INTERVAL 28 DAY OR by_chance[2] < 0.05) THEN 'new'
        ELSE 'ongoing'
    END AS trend
FROM tested
