-- The transcripts that hold work of their own, and are no mere copies. One row each.
--   ...              the columns of `base.agents`, with a fork's own `started_at`
--   inherited_calls  calls that count for the session that it was forked from
WITH inheritance AS (
    SELECT transcript_id, count(*) FILTER (kind = 'call' AND is_inherited) AS inherited_calls,
        bool_or(is_inherited) AS inherits
    FROM base.duplicate_rows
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
    ANTI JOIN base.duplicate_rows USING (kind, transcript_id, id)
    GROUP BY transcript_id
)

SELECT
    agents.* REPLACE (
        coalesce(forks.started_at, agents.started_at) AS started_at,
        coalesce(is_fork OR inherits OR copied_calls > 0, false) AS is_fork
    ),
    agents.copied_calls + coalesce(inheritance.inherited_calls, 0) AS inherited_calls
FROM base.agents
LEFT JOIN inheritance USING (transcript_id)
LEFT JOIN forks USING (transcript_id)
WHERE inheritance.transcript_id IS NULL OR forks.transcript_id IS NOT NULL
