-- Which friction or pattern recurs, and how much does it matter now? One row per group of three sessions or more, heaviest first.
WITH newest AS (
    -- One transcript from a wrong clock must not make all the others old.
    SELECT max(ended_at) FILTER (ended_at <= now()) AS newest_at FROM questions.covered
),

recurrences AS MATERIALIZED (
    SELECT *, left(md5(concat_ws(chr(10), home, cause, subject)), 8) AS id
    FROM (FROM questions.recurrences AS found JOIN questions.homes ON homes.repository IS NOT DISTINCT FROM found.repository)
),

recurring AS (
    SELECT * FROM recurrences
    WHERE sessions >= 3 AND is_listed
        AND (NOT is_pattern OR cost_usd >= 3 OR seconds >= 900 OR list_contains(getvariable('unmeasured_patterns'), cause))
),

hits AS MATERIALIZED (
    SELECT * FROM (SELECT number, unnest(hits, max_depth := 2) FROM recurring)
    JOIN (SELECT session_id, project, label, runtime FROM questions.covered) USING (session_id)
),

-- Each session has one vote. A cure needs three, and half of the sessions that met the trouble.
cures AS (
    SELECT number, cure, count(*) AS cure_sessions, mode(cure_context ORDER BY cure_context) AS cure_context
    FROM hits
    JOIN (SELECT number, sessions FROM recurring) USING (number)
    WHERE cure IS NOT NULL
    -- A flag is wrong or wanted for one command, so those sessions must agree on that too.
    GROUP BY number, cure, sessions, if(regexp_matches(cure, '^\["(drop|add|ignored)"'), cure_context, NULL)
    HAVING count(*) >= greatest(3, sessions / 2)
    QUALIFY row_number() OVER (PARTITION BY number ORDER BY max(last_at) DESC, cure, min(cure_context)) = 1
),

-- A session counts 1, and 1 more for each dollar and each ten minutes that it lost, up to 10. That halves every 30 days.
weighed AS (
    SELECT
        number,
        sum(
            (1 + least(coalesce(cost_usd, 0) + coalesce(seconds, 0) / 600, 9))
            * 0.5 ^ coalesce(greatest(epoch(newest_at) - epoch(last_at), 0) / (30 * 86400), 0)
        ) AS weight
    FROM hits, newest
    GROUP BY number
),

folders AS (
    SELECT number, list(project ORDER BY last_at DESC, project) AS folders
    FROM (SELECT number, project, max(last_at) AS last_at FROM hits WHERE label = 'local' AND project IS NOT NULL GROUP BY ALL)
    GROUP BY number
),

-- The runtimes that met it, the most affected first, each in the version that ran last anywhere.
versions AS (
    SELECT number, map_from_entries(list((runtime, version) ORDER BY sessions DESC, runtime)) AS versions
    FROM (SELECT number, runtime, count(*) AS sessions FROM hits GROUP BY ALL)
    LEFT JOIN (
        SELECT runtime, arg_max(runtime_version, (ended_at, runtime_version)) FILTER (ended_at IS NOT NULL) AS version
        FROM stored.transcripts WHERE label IS NULL GROUP BY runtime
    ) USING (runtime)
    GROUP BY number
),

-- The newest sessions that show the cure come first.
examples AS (
    SELECT
        number,
        list({
            session_id: session_id, path: path, line_number: line_number - lines_before, occurred_at: occurred_at, calls: calls,
            is_main: chosen.transcript_id = session_id AND after_line = -1, short_id: short_id
        } ORDER BY position) AS examples
    FROM (
        SELECT
            hits.*,
            row_number() OVER (PARTITION BY number ORDER BY (hits.cure = cures.cure) IS NOT TRUE, last_at DESC, session_id) AS position
        FROM hits LEFT JOIN cures USING (number)
        QUALIFY position <= getvariable('most_examples')
    ) AS chosen
    JOIN (
        -- Ids that begin with a time share their first eight characters with sessions that are yet to come.
        SELECT session_id, if(count(*) OVER (PARTITION BY start) = 1, start, NULL) AS short_id
        FROM (SELECT session_id, left(session_id, if(regexp_matches(session_id, '^[0-9a-f-]{14}4'), 8, 18)) AS start FROM questions.places)
    ) USING (session_id)
    ASOF JOIN questions.files ON files.transcript_id = chosen.transcript_id AND line_number > after_line
    GROUP BY number
),

elsewhere AS (
    SELECT
        recurring.number,
        list(
            {repository: other.repository, sessions: other.sessions, id: if(other.sessions >= 3, other.id, NULL)}
            ORDER BY other.sessions DESC, other.repository
        ) AS also_in
    FROM recurring
    JOIN recurrences AS other
        ON other.cause = recurring.cause AND other.subject IS NOT DISTINCT FROM recurring.subject AND other.number <> recurring.number
    WHERE other.trend <> 'gone' AND recurring.trend <> 'gone'
    GROUP BY ALL
),

-- The first edit that names it after it last happened, or else the last one before.
edits AS (
    SELECT number, coalesce(min(called_at) FILTER (called_at >= last_at), max(called_at)) AS instructions_edited_at
    FROM recurring
    JOIN (
        SELECT repository, unnest(instruction_edits, max_depth := 2)
        FROM derived.working_sessions JOIN questions.covered USING (session_id)
    ) USING (repository)
    WHERE trend = 'gone' AND list_contains(names, subject)
        AND called_at BETWEEN greatest(first_at, last_at - INTERVAL 1 DAY) AND last_at + INTERVAL 7 DAY
    GROUP BY number
)

SELECT
    recurring.* EXCLUDE (number, hits), cures.* EXCLUDE (number),
    -- It also halves for every five later sessions that should have met it, and did not.
    weight * 0.5 ^ (later_sessions * sessions / sessions_meanwhile / 5) AS weight,
    examples, versions, instructions_edited_at,
    coalesce(folders, []) AS folders, coalesce(also_in, []) AS also_in
FROM recurring
JOIN weighed USING (number)
JOIN examples USING (number)
JOIN versions USING (number)
LEFT JOIN folders USING (number)
LEFT JOIN cures USING (number)
LEFT JOIN edits USING (number)
LEFT JOIN elsewhere USING (number)
ORDER BY round(weight, 9) DESC, sessions DESC, repository, cause, subject
