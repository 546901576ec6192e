-- The transcripts that the query covers: those of the sessions that pass its filters, less mere copies.
--   ...              the columns of `steps.agents`, with the session's `project` and `label`, and a fork's own `started_at`
--   path             its file; null if it was imported
--   file_exists      whether that file existed at the last ingest
--   is_under_root    whether one of its files lies under a root of the query
--   inherited_calls  calls that count for the session that it was forked from
--   repository       the session's, as in `sessions`
-- Uses: known_time, passes_filters, steps.agents, steps.duplicate_rows, stored.calls, stored.files, stored.prompts, stored.requests
WITH inheritance AS (
    SELECT transcript_id, count(*) FILTER (kind = 'call' AND is_inherited) AS inherited_calls,
        bool_or(is_inherited) AS inherits
    FROM steps.duplicate_rows
    GROUP BY transcript_id
),

forked_rows AS (
    SELECT 'call' AS kind, transcript_id, call_id AS id, called_at AS happened_at
    FROM stored.calls SEMI JOIN inheritance USING (transcript_id)
    UNION ALL
    SELECT 'request', transcript_id, request_id, requested_at
    FROM stored.requests SEMI JOIN inheritance USING (transcript_id)
    UNION ALL
    SELECT 'prompt', transcript_id, prompt_id, ordered_at
    FROM stored.prompts SEMI JOIN inheritance USING (transcript_id)
),

-- A fork starts with its own first row.
forks AS (
    SELECT transcript_id, min(known_time(happened_at)) AS started_at
    FROM forked_rows
    ANTI JOIN steps.duplicate_rows USING (kind, transcript_id, id)
    GROUP BY transcript_id
),

places AS (
    SELECT
        transcript_id,
        first(path ORDER BY present DESC, form NULLS FIRST, size_bytes DESC, path) AS path,
        bool_or(present) AS file_exists,
        bool_or(len(list_filter(getvariable('roots'), lambda root: starts_with(path || getvariable('separator'), root))) > 0)
            AS is_under_root
    FROM stored.files
    GROUP BY transcript_id
),

working AS (
    SELECT
        agents.* REPLACE (
            coalesce(forks.started_at, agents.started_at) AS started_at,
            coalesce(is_fork OR inherits OR copied_calls > 0, false) AS is_fork
        ),
        places.path,
        places.file_exists,
        places.is_under_root,
        agents.copied_calls + coalesce(inheritance.inherited_calls, 0) AS inherited_calls
    FROM steps.agents
    LEFT JOIN inheritance USING (transcript_id)
    LEFT JOIN forks USING (transcript_id)
    LEFT JOIN places USING (transcript_id)
    WHERE inheritance.transcript_id IS NULL OR forks.transcript_id IS NOT NULL
),

-- A session's main agent speaks for it.
whole AS (
    SELECT
        session_id,
        arg_min(COLUMNS('^(project|remote|runtime)$'), (parent_id IS NOT NULL, rank)),
        coalesce(arg_min_null(label, (parent_id IS NOT NULL, rank)), 'local') AS label,
        min(started_at) AS started_at,
        max(ended_at) AS ended_at,
        bool_or(is_under_root) AS is_under_root
    FROM working
    GROUP BY session_id
),

-- A session that names no remote takes the newest that another in its folder names, if the folder is named after it.
remotes AS (
    SELECT
        * REPLACE (coalesce(remote, arg_max(remote, (started_at, remote)) FILTER (
            contains(lower(project) || '/', '/' || lower(split_part(remote, '/', -1)) || '/')
        ) OVER (PARTITION BY label, project)) AS remote)
    FROM whole
),

placed AS (
    SELECT
        session_id, project, runtime, label, started_at, ended_at, is_under_root,
        coalesce(
            list_filter(getvariable('repositories'), lambda rule: project || '/' GLOB rule.pattern || '/*')[1].name,
            -- Clones may spell one remote in different case.
            min(remote) OVER (PARTITION BY lower(remote)),
            project
        ) AS repository
    FROM remotes
),

covered AS (
    SELECT * FROM placed
    WHERE (len(getvariable('roots')) = 0 OR is_under_root)
        AND (getvariable('since') IS NULL OR ended_at >= getvariable('since'))
        AND (getvariable('until') IS NULL OR started_at < getvariable('until'))
        AND passes_filters(placed)
)

SELECT working.* REPLACE (covered.project AS project, covered.label AS label), repository
FROM working
JOIN covered USING (session_id)
