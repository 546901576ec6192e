-- One row per call that waited for approval.
SELECT
    session_id, transcript_id, line_number, called_at AS happened_at, if(category = 'shell', 'commands', 'files') AS variant,
    variant AS subject, approval_ms / 1000 AS seconds, if(category = 'shell', target, NULL) AS program
FROM base.own_calls
WHERE approval_ms > 0
