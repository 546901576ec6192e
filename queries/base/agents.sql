-- Every stored transcript with its session and its rank. A copied row belongs to the transcript that ranks first.
--   ...         the columns of `stored.transcripts`
--   is_detailed  false if it was read under the first reader rules, which recorded no causes, events or times
--   session_id  its topmost ancestor
--   rank        1 for the transcript that began first
WITH RECURSIVE ancestors AS (
    SELECT transcript_id, coalesce(parent_id, transcript_id) AS ancestor_id, 0 AS depth
    FROM stored.transcripts
    UNION ALL
    SELECT ancestors.transcript_id, parent.parent_id, depth + 1
    FROM ancestors
    JOIN stored.transcripts AS parent ON parent.transcript_id = ancestors.ancestor_id
    WHERE parent.parent_id IS NOT NULL AND depth < 32
),

roots AS (
    SELECT transcript_id, arg_max(ancestor_id, depth) AS session_id FROM ancestors GROUP BY transcript_id
)

SELECT
    agent.*,
    agent.rules > 1 AS is_detailed,
    roots.session_id,
    -- A subagent that repeats its parent's records, timestamps and all, still comes after the parent.
    row_number() OVER (
        ORDER BY greatest(agent.first_at, root.first_at) NULLS LAST, agent.parent_id IS NOT NULL, agent.transcript_id
    ) AS rank
FROM stored.transcripts AS agent
JOIN roots USING (transcript_id)
LEFT JOIN stored.transcripts AS root ON root.transcript_id = roots.session_id
