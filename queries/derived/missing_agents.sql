-- Whose cost leaves out an agent? One row per session that lacks a transcript which no total of the runtime's covers.
--   session_id  the session
WITH started AS (
    SELECT session_id, count(*) AS agents, max(called_at) AS last_at FROM base.own_calls WHERE starts_agent GROUP BY session_id
),

present AS (
    SELECT
        session_id,
        count(*) FILTER (role = 'subagent' AND parent_id IS NOT NULL) AS agents,
        bool_or(parent_id IS NULL) AS has_main
    FROM base.transcripts
    GROUP BY session_id
)

SELECT present.session_id
FROM present
LEFT JOIN started USING (session_id)
ANTI JOIN derived.rollups ON rollups.session_id = present.session_id AND coalesce(covers_until > last_at, true)
WHERE started.agents > present.agents OR NOT has_main
