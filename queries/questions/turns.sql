-- The turns of the one session. One row per prompt, with all that was done up to the next; what came before the first is turn 0.
WITH prompts AS (
    SELECT *, row_number() OVER (ORDER BY ordered_at, line_number) AS number
    FROM base.own_prompts
),

work AS (
    SELECT
        transcript_id = session_id AS is_main, line_number, requested_at AS happened_at, request_usd AS cost_usd,
        if(is_main, model_ms + tool_ms, NULL) AS agent_ms, branch
    FROM base.own_requests
    UNION ALL BY NAME
    SELECT
        transcript_id = session_id AS is_main, line_number, ordered_at AS happened_at, 1 AS calls,
        has_failed::INTEGER AS failures, lines_added + lines_removed AS lines
    FROM base.own_calls
),

-- The main agent's work goes by line, and a subagent's by time.
summed AS (
    SELECT
        coalesce(if(is_main, by_line.number, by_time.number), 0) AS number,
        min(happened_at) AS happened_at,
        round(sum(cost_usd), 9) AS cost_usd,
        sum(agent_ms) / 1000 AS seconds,
        sum(calls) AS calls,
        sum(failures) AS failures,
        sum(lines) AS lines,
        list(DISTINCT branch ORDER BY branch) FILTER (branch IS NOT NULL) AS branches
    FROM work
    ASOF LEFT JOIN prompts AS by_line ON work.line_number >= by_line.line_number
    ASOF LEFT JOIN prompts AS by_time ON work.happened_at >= by_time.ordered_at
    GROUP BY 1
)

SELECT
    number, prompt_id, path, line_number - lines_before AS line_number,
    -- Until a record has a time, rows are ordered on a clock that starts in 1970.
    if(agent.started_at IS NULL, NULL, greatest(coalesce(ordered_at, happened_at), agent.started_at)) AS started_at,
    cost_usd, seconds, coalesce(calls, 0)::BIGINT AS calls, coalesce(failures, 0)::BIGINT AS failures,
    coalesce(lines, 0)::BIGINT AS lines, coalesce(branches, []) AS branches
FROM prompts
FULL JOIN summed USING (number)
LEFT JOIN (SELECT * FROM base.transcripts WHERE transcript_id = session_id) AS agent ON true
ASOF LEFT JOIN questions.files ON files.transcript_id = agent.transcript_id AND coalesce(line_number, 0) > after_line
ORDER BY number
