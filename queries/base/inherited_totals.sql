-- A fork's rollup starts from its parent's total. One row per fork that inherited a request.
--   transcript_id      the fork
--   total_usd          the parent's total at that point; null if it wrote none there
--   counting_since_at  when that total was last zero
WITH fork_points AS (
    SELECT transcript_id, arg_max(id, line_number) AS request_id, arg_max(owner_id, line_number) AS parent_id
    FROM base.duplicate_rows
    WHERE kind = 'request' AND is_inherited
    GROUP BY transcript_id
)

SELECT
    fork_points.transcript_id,
    min(parent.total_usd) AS total_usd,
    arg_min(parent.counting_since_at, parent.total_usd) AS counting_since_at
FROM fork_points
JOIN base.agents AS fork USING (transcript_id)
LEFT JOIN stored.rollups AS parent
    ON parent.transcript_id = fork_points.parent_id AND parent.last_request_id = fork_points.request_id
    -- A compaction adds to the total without a request, so the parent's must also have been its latest.
    AND coalesce(parent.resumed_at >= fork.first_at, true)
GROUP BY fork_points.transcript_id
