-- Where and when did each session take place? One row per session. A repository's name can depend on other sessions.
--   ...          the columns of `sessions` that say so
--   is_detailed  whether all its transcripts are, as in `base.agents`
--   is_fork      whether it inherited calls
--   all_paths    every file that holds some of it
--   branches     those on which it made a request, the one with the most first
WITH agents AS (
    SELECT * FROM base.transcripts
    JOIN (SELECT transcript_id, path FROM questions.files WHERE after_line = -1) USING (transcript_id)
    LEFT JOIN (SELECT transcript_id, list(path) AS paths FROM stored.files GROUP BY transcript_id) USING (transcript_id)
),

-- A session's main agent speaks for it.
whole AS (
    SELECT
        session_id,
        arg_min(COLUMNS('^(project|remote|runtime|path)$'), (parent_id IS NOT NULL, rank)),
        coalesce(arg_min_null(label, (parent_id IS NOT NULL, rank)), 'local') AS label,
        min(started_at) AS started_at,
        max(ended_at) AS ended_at,
        bool_and(is_detailed) AS is_detailed,
        bool_or(inherited_calls > 0) AS is_fork,
        list_sort(flatten(list(paths))) AS all_paths
    FROM agents
    GROUP BY session_id
),

requests AS (
    SELECT session_id, branch, count(*) AS requests
    FROM stored.requests
    ANTI JOIN (SELECT transcript_id, id AS request_id, origin FROM base.duplicate_rows WHERE kind = 'request')
        USING (transcript_id, request_id, origin)
    JOIN base.transcripts USING (transcript_id)
    WHERE branch IS NOT NULL
    GROUP BY ALL
),

-- A session that names no remote takes the newest that another in its folder names, if the folder is named after it.
remotes AS (
    SELECT
        * REPLACE (coalesce(remote, arg_max(remote, (started_at, remote)) FILTER (
            contains(lower(project) || '/', '/' || lower(split_part(remote, '/', -1)) || '/')
        ) OVER (PARTITION BY label, project)) AS remote)
    FROM whole
)

SELECT
    * EXCLUDE (remote) REPLACE (coalesce(branches, []) AS branches),
    coalesce(
        list_filter(getvariable('repositories'), lambda rule: project || '/' GLOB rule.pattern || '/*')[1].name,
        -- Clones may spell one remote in different case.
        min(remote) OVER (PARTITION BY lower(remote)),
        project
    ) AS repository
FROM remotes
LEFT JOIN (SELECT session_id, list(branch ORDER BY requests DESC, branch) AS branches FROM requests GROUP BY ALL) USING (session_id)
