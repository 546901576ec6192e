-- Did each change in the journal help? One row per change.
WITH changes AS (
    SELECT unnest(getvariable('changes')::JSON::STRUCT(
        id VARCHAR, "at" TIMESTAMPTZ, trouble STRUCT(
            home VARCHAR, folder VARCHAR, cause VARCHAR, subject VARCHAR, runtimes VARCHAR[], labels VARCHAR[], activities VARCHAR[]
        )
    )[], recursive := true)
),

hits AS (
    SELECT session_id, cause, subject FROM derived.friction_events
    UNION
    SELECT session_id, cause, subject FROM baseline.patterns
),

-- A session reads its instructions and settings when it starts. It is in the repository, or in the folder that was changed.
eligible_sessions AS (
    SELECT id AS number, places.session_id, started_at, started_at > "at" AS is_after, hits.cause IS NOT NULL AS has_met
    FROM questions.places
    JOIN questions.homes ON homes.repository IS NOT DISTINCT FROM places.repository
    JOIN changes ON homes.home = changes.home OR project = folder
    LEFT JOIN derived.working_sessions AS working USING (session_id)
    LEFT JOIN hits ON (hits.session_id, hits.cause) = (places.session_id, changes.cause) AND hits.subject IS NOT DISTINCT FROM changes.subject
    WHERE is_detailed AND started_at IS NOT NULL AND list_contains(runtimes, runtime) AND list_contains(labels, label)
        AND (has_met OR (working.activities IS NOT NULL AND could_meet(working.activities, changes.activities)))
),

-- The time before begins with the first session that met it, or with the twentieth from the last.
compared AS MATERIALIZED (
    SELECT * FROM eligible_sessions
    QUALIFY is_after OR started_at >= list_min(max(started_at, 20) FILTER (has_met AND NOT is_after) OVER (PARTITION BY number))
)

SELECT
    id,
    (SELECT min(repository) FROM questions.homes WHERE homes.home = changes.home) AS repository,
    {sessions: coalesce(met_before, 0), of: coalesce(of_before, 0)} AS before,
    {sessions: coalesce(met_after, 0), of: coalesce(of_after, 0)} AS after,
    CASE
        WHEN evidence >= 2 THEN 'worked'
        -- It goes on, and clearly more often than if three in four cases had been cured.
        WHEN met_after >= 3 AND rate_after > 0.6 * rate_before
            AND (arcsine(rate_after, size_after) - 2 * asin(sqrt(rate_before / 4))) * sqrt(size_after + 0.5) >= 2 THEN 'no_effect'
        ELSE 'too_early'
    END AS verdict
FROM changes
LEFT JOIN tested_drops(compared) ON number = id
