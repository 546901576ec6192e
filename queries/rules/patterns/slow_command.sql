-- One row per command that the agent waited for. The baseline chooses those of slow programs.
SELECT
    session_id, transcript_id, line_number, called_at AS happened_at, target AS subject,
    if(test_outcome IS NULL, 'other', 'tests') AS variant, waited_ms / 1000 AS seconds, approval_ms IS NOT NULL AS was_approved,
    target AS activity
FROM base.own_calls
WHERE category = 'shell' AND (approval_ms > 0 OR (waited_ms > 0 AND target NOT IN ('sleep', 'wait')))
