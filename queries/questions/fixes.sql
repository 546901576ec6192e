-- Which friction or pattern recurs, and how much does it matter now? One row per group of three sessions or more, heaviest first.
WITH newest AS (
    -- One transcript from a wrong clock must not make all the others old.
    SELECT max(ended_at) FILTER (ended_at <= now()) AS newest_at FROM questions.covered
),

recurrences AS MATERIALIZED (
    SELECT * FROM questions.recurrences
),

recurring AS (
    SELECT row_number() OVER () AS number, * FROM recurrences
    WHERE sessions >= 3
        AND (NOT is_pattern OR cost_usd >= 3 OR seconds >= 900 OR list_contains(getvariable('unmeasured_patterns'), cause))
),

hits AS (
    SELECT number, unnest(hits, max_depth := 2), generate_subscripts(hits, 1) AS position FROM recurring
),

-- A session counts 1, and up to 3 more for the dollars and the ten-minute spans that it lost. That halves every 30 days.
weighed AS (
    SELECT
        number,
        sum(
            (1 + least(coalesce(cost_usd, 0) + coalesce(seconds, 0) / 600, 3))
            * 0.5 ^ coalesce(greatest(epoch(newest_at) - epoch(last_at), 0) / (30 * 86400), 0)
        ) AS weight,
        list(
            {
                session_id: session_id, path: path, line_number: place.line_number - lines_before,
                occurred_at: last_at, calls: calls
            }
            ORDER BY position
        )[:getvariable('most_examples')] AS examples
    FROM hits
    CROSS JOIN newest
    ASOF JOIN questions.files ON files.transcript_id = place.transcript_id AND place.line_number > after_line
    GROUP BY number
),

elsewhere AS (
    SELECT
        number,
        list({repository: other.repository, sessions: other.sessions} ORDER BY other.sessions DESC, other.repository)[:5] AS also_in
    FROM recurring
    JOIN recurrences AS other
        ON other.cause = recurring.cause AND other.subject IS NOT DISTINCT FROM recurring.subject
        AND other.repository IS DISTINCT FROM recurring.repository
    WHERE other.trend <> 'gone' AND recurring.trend <> 'gone'
    GROUP BY number
),

-- The programs that waited longest for approval.
awaited AS (
    SELECT number, list(program ORDER BY seconds DESC, program)[:3] AS programs
    FROM (
        SELECT repository, cause, subject, program, round(sum(seconds), 3) AS seconds
        FROM rules.patterns JOIN questions.covered USING (session_id)
        WHERE program IS NOT NULL
        GROUP BY ALL
    ) AS waits
    JOIN (SELECT number, repository, cause, subject FROM recurring) AS fix
        ON fix.repository IS NOT DISTINCT FROM waits.repository AND (fix.cause, fix.subject) = (waits.cause, waits.subject)
    GROUP BY number
),

instruction_edits AS (
    SELECT repository, unnest(instruction_edits) AS called_at
    FROM derived.working_sessions JOIN questions.covered USING (session_id)
),

-- The first edit after it last happened, or else the last one before.
cures AS (
    SELECT number, coalesce(min(called_at) FILTER (called_at >= last_at), max(called_at)) AS instructions_edited_at
    FROM recurring
    JOIN instruction_edits USING (repository)
    WHERE trend = 'gone' AND called_at BETWEEN greatest(first_at, last_at - INTERVAL 1 DAY) AND last_at + INTERVAL 7 DAY
    GROUP BY number
)

SELECT
    recurring.* EXCLUDE (number, hits), weight, examples, instructions_edited_at, coalesce(also_in, []) AS also_in, programs
FROM recurring
JOIN weighed USING (number)
LEFT JOIN awaited USING (number)
LEFT JOIN cures USING (number)
LEFT JOIN elsewhere USING (number)
ORDER BY round(weight, 9) DESC, sessions DESC, repository, cause, subject
