-- The sessions, or with `include_subagents` the agents, that have `finding` if one is given; the first `most` by `sort`.
SELECT * FROM questions.judged
WHERE is_session <> getvariable('include_subagents')
    AND CASE
        WHEN getvariable('finding') IS NULL THEN true
        WHEN getvariable('finding') = 'flagged' THEN problems + warnings > 0
        ELSE list_contains(problem_kinds || warning_kinds || note_kinds, getvariable('finding'))
    END
ORDER BY
    if(getvariable('sort') = 'severity', (problems > 0, problems + warnings > 0), NULL) DESC,
    CASE getvariable('sort')
        WHEN 'cost' THEN cost_usd
        WHEN 'severity' THEN cost_usd
        WHEN 'time' THEN active_seconds
        WHEN 'calls' THEN tool_calls
        WHEN 'lines' THEN lines_added + lines_removed
    END DESC NULLS LAST,
    ended_at DESC NULLS LAST,
    transcript_id
LIMIT getvariable('most')
