-- One row per call that waited for approval.
SELECT
    session_id, transcript_id, line_number, called_at AS happened_at,
    CASE WHEN asked_to_edit THEN 'edits' WHEN category = 'shell' THEN 'commands' ELSE 'files' END AS variant,
    variant AS subject, approval_ms / 1000 AS seconds, category AS activity,
    if(asked_to_edit, [{name: 'saving_seconds', amount: seconds}], NULL) AS tallies
FROM base.own_calls
WHERE approval_ms > 0
