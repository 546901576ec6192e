-- Did each change in the journal help? One row per change.
WITH changes AS (
    SELECT unnest(from_json(getvariable('changes'), '[{"id": "VARCHAR", "at": "TIMESTAMPTZ", "trouble": {
        "home": "VARCHAR", "folder": "VARCHAR", "cause": "VARCHAR", "subject": "VARCHAR", "runtimes": ["VARCHAR"],
        "labels": ["VARCHAR"], "activities": ["VARCHAR"], "least_size": "DOUBLE"
    }}]'), recursive := true)
),

hits AS (
    SELECT session_id, cause, subject, median(size) AS size
    FROM (SELECT session_id, cause, subject FROM derived.friction_events UNION ALL BY NAME SELECT session_id, cause, subject, size FROM baseline.patterns)
    SEMI JOIN changes USING (cause)
    GROUP BY ALL
),

-- A session reads its instructions and settings when it starts. It is in the repository, or in the folder that was changed.
eligible_sessions AS MATERIALIZED (
    SELECT
        id AS number, places.session_id, started_at, started_at > "at" AS is_after, usd_per_request,
        hits.cause IS NOT NULL AND NOT (is_after AND coalesce(size < least_size, false)) AS has_met
    FROM questions.places
    JOIN questions.homes ON homes.repository IS NOT DISTINCT FROM places.repository
    JOIN changes ON homes.home = changes.home OR project = folder
    LEFT JOIN derived.working_sessions AS working USING (session_id)
    LEFT JOIN hits ON hits.session_id = places.session_id AND hits.cause = changes.cause AND hits.subject IS NOT DISTINCT FROM changes.subject
    LEFT JOIN measure.patterns AS measured ON measured.session_id = places.session_id AND measured.cause = changes.cause
    WHERE is_detailed AND started_at IS NOT NULL AND list_contains(runtimes, runtime) AND list_contains(labels, label) AND if(
        changes.cause IN (SELECT cause FROM measure.patterns),
        usd_per_request IS NOT NULL,
        has_met OR (working.activities IS NOT NULL AND could_meet(working.activities, changes.activities))
    )
),

-- The time before begins with the first session that met it, or with the twentieth from the last.
compared AS MATERIALIZED (
    FROM eligible_sessions
    LEFT JOIN (SELECT number, list_min(max(started_at, 20)) AS first_at FROM eligible_sessions WHERE has_met AND NOT is_after GROUP BY number) USING (number)
    WHERE is_after OR started_at >= first_at
),

-- Costs are compared by their logarithms, and each day counts once.
sides AS (
    SELECT
        number, is_after, count(*) AS days, avg(level) AS level, var_samp(level) / count(*) AS variance,
        {
            usd_per_request: round(exp(avg(level)), 6), interruptions_per_session: sum(interruptions) / sum(sessions),
            red_endings: sum(red_endings)::BIGINT
        } AS measures
    FROM (
        SELECT
            number, is_after, started_at::DATE, avg(ln(usd_per_request)) AS level, count(*) AS sessions,
            sum(interruptions) AS interruptions, count(*) FILTER (NOT ended_green) AS red_endings
        FROM compared
        LEFT JOIN (SELECT session_id, interruptions, ended_green FROM derived.totals WHERE is_session) USING (session_id)
        WHERE usd_per_request IS NOT NULL
        GROUP BY ALL
    )
    GROUP BY ALL
)

SELECT
    id,
    (SELECT min(repository) FROM questions.homes WHERE homes.home = changes.home) AS repository,
    {sessions: coalesce(met_before, 0), of: coalesce(of_before, 0)} AS before,
    {sessions: coalesce(met_after, 0), of: coalesce(of_after, 0)} AS after,
    CASE
        WHEN old.days IS NOT NULL THEN CASE
            WHEN least(old.days, coalesce(new.days, 0)) < 3 THEN 'too_early'
            WHEN old.level - new.level >= greatest(0.05, (1.6 + 3 / least(old.days, new.days)) * sqrt(old.variance + new.variance)) THEN 'worked'
            -- Not even a tenth less is likely.
            WHEN old.level - new.level + 1.6 * sqrt(old.variance + new.variance) < 0.1 THEN 'no_effect'
            ELSE 'too_early'
        END
        WHEN evidence >= 2 THEN 'worked'
        -- It goes on, and clearly more often than if three in four cases had been cured.
        WHEN met_after >= 3 AND rate_after > 0.6 * rate_before
            AND (arcsine(rate_after, size_after) - 2 * asin(sqrt(rate_before / 4))) * sqrt(size_after + 0.5) >= 2 THEN 'no_effect'
        ELSE 'too_early'
    END AS verdict,
    if(new.days IS NULL OR old.days IS NULL, NULL, [old.measures, new.measures]) AS measures
FROM changes
LEFT JOIN tested_drops(compared) AS tested ON tested.number = id
LEFT JOIN sides AS old ON old.number = id AND NOT old.is_after
LEFT JOIN sides AS new ON new.number = id AND new.is_after
