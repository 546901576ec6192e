-- Each time that friction happened: a call that failed for such a cause, a call that a rule refused, or a hook that failed.
-- A call has a row for each of its subjects, and these share its cost and its time.
--   session_id     the session
--   transcript_id  the agent
--   line_number    where it stands in that agent's file
--   happened_at    when; null if its file has no times
--   cause          as in `friction`
--   variant        the error pattern that matched, who refused the call, or the event that the hook is for and whether it broke
--   subject        as in `friction`
--   cost_usd       its share of the agent's next request, which had to deal with it
--   activity       its program, or else its tool
--   cure           what worked next, as in `stored.calls`
--   cure_context   the same
--   seconds        from the call until that request, or until its own result if that is later
WITH calls AS MATERIALIZED (
    SELECT
        session_id, transcript_id, agent_number, line_number, ordered_at, called_at, finished_at, cure, cure_context,
        coalesce(if(category = 'shell', target, NULL), tool) AS activity,
        coalesce(cause, 'refused') AS cause,
        coalesce(sign, refused_by) AS variant,
        coalesce(subject, printed_subject, CASE WHEN status = 'refused' THEN if(category = 'shell', target, tool) END) AS subject,
        string_split(other_signs, ' ') AS other_signs,
        string_split(other_subjects, ' ') AS other_subjects
    FROM base.own_calls
    WHERE is_friction(cause) OR refused_by IN ('hook', 'rule', 'approval')
),

requests AS (
    SELECT
        agent_number, line_number AS request_line, min(requested_at) AS requested_at,
        sum(request_usd) AS usd
    FROM base.own_requests
    SEMI JOIN calls USING (agent_number)
    GROUP BY agent_number, line_number
),

priced AS (
    SELECT
        calls.*,
        usd / count(*) OVER (PARTITION BY calls.agent_number, request_line) AS cost_usd,
        epoch_ms(greatest(finished_at, requested_at)) - epoch_ms(called_at) AS milliseconds
    FROM calls
    ASOF LEFT JOIN requests ON requests.agent_number = calls.agent_number AND request_line > line_number
)

SELECT
    session_id, transcript_id, line_number, coalesce(called_at, known_time(ordered_at)) AS happened_at, cause,
    unnest([variant] || if(other_subjects IS NULL, [], other_signs)) AS variant,
    unnest([subject] || coalesce(other_subjects, [])) AS subject,
    cost_usd / (1 + coalesce(len(other_subjects), 0)) AS cost_usd,
    activity, cure, cure_context,
    if(milliseconds BETWEEN 0 AND 30 * 60 * 1000, milliseconds / 1000, NULL) / (1 + coalesce(len(other_subjects), 0)) AS seconds
FROM priced
UNION ALL
SELECT
    session_id, transcript_id, line_number, known_time(ordered_at), kind,
    nullif(concat(detail, if(is_broken, ':broken', NULL)), ''), subject, NULL, NULL, NULL, NULL, NULL
FROM base.own_events
WHERE kind = 'hook_failure'
