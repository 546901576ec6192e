-- The corpus at a glance: one row for top-level agents alone, then one including subagents and helpers.
SELECT
    includes_subagents,
    count(transcript_id) AS transcripts,
    count(*) FILTER (tool_calls > 0) AS with_calls,
    coalesce(sum(COLUMNS('^(tool|finished|failed|refused|unknown)_calls$|^(problems|notes)$')), 0)::BIGINT,
    coalesce(sum(problem_loops), 0)::BIGINT AS loops,
    count(*) FILTER (problem_loops > 0) AS with_loop,
    count(*) FILTER (ended_green) AS ended_green,
    count(*) FILTER (NOT ended_green) AS ended_red,
    count(*) FILTER (test_runs > 0 AND ended_green IS NULL) AS ended_unknown
FROM (VALUES (false), (true)) AS sides (includes_subagents)
LEFT JOIN (
    SELECT transcripts.*, problems, notes, problem_loops
    FROM transcripts
    JOIN steps.scorecards USING (transcript_id)
    WHERE NOT is_session
) ON includes_subagents OR role = 'main'
GROUP BY includes_subagents
ORDER BY includes_subagents
