-- Which calls show each finding of the session `story_id`? One row per finding that has any, with its calls in order.
-- Uses: steps.own_calls, steps.raw_findings, steps.repeats
WITH findings AS (
    SELECT found.*, repeats.action
    FROM steps.raw_findings AS found
    LEFT JOIN steps.repeats
        ON found.kind = 'loop' AND repeats.transcript_id = found.transcript_id
        AND repeats.line_number = found.line_number AND repeats.signature = found.subject
    WHERE found.session_id = getvariable('story_id')
)

SELECT
    kind, message, occurred_at, list((calls.transcript_id, call_id, origin) ORDER BY ordered_at, calls.transcript_id) AS calls
FROM findings
JOIN (SELECT * FROM steps.own_calls WHERE session_id = getvariable('story_id')) AS calls USING (session_id)
WHERE CASE kind
    WHEN 'high_failure_rate' THEN status = 'failed'
    WHEN 'hook_block' THEN refused_by = 'hook'
    ELSE calls.transcript_id = findings.transcript_id AND calls.line_number BETWEEN findings.line_number AND last_line AND CASE kind
        WHEN 'loop' THEN calls.action = findings.action
        WHEN 'failed_edits' THEN category = 'edit' AND status = 'failed'
        WHEN 'untested_edit' THEN len(changed_kinds) > 0
        WHEN 'tests_edited_to_green' THEN len(changed_kinds) > 0 OR test_outcome <> 'unknown'
        ELSE test_outcome = 'failed'
    END
END
GROUP BY kind, message, occurred_at
