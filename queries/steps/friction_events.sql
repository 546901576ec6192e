-- Each time that friction struck: a call that failed for such a cause, a call that a rule refused, or a hook that broke.
--   session_id     the session
--   transcript_id  the agent
--   line_number    where it stands in that agent's file
--   happened_at    when
--   cause          as in `friction`
--   sign           the row of the table of causes, who refused the call, or the event that the hook is for
--   subject        as in `friction`
--   cost_usd       its share of the agent's next request, which had to deal with it
--   seconds        from the call until that request, or until its own result if that is later
-- Uses: is_friction, steps.own_calls, steps.own_events, steps.own_requests
WITH calls AS MATERIALIZED (
    SELECT
        session_id, transcript_id, agent_number, line_number, ordered_at, called_at, finished_at,
        coalesce(cause, 'refused') AS cause,
        coalesce(sign, refused_by) AS sign,
        if(status = 'refused', if(category = 'shell', target, tool), coalesce(subject, printed_subject)) AS subject
    FROM steps.own_calls
    WHERE is_friction(cause) OR refused_by IN ('hook', 'rule', 'approval')
),

requests AS (
    SELECT
        agent_number, line_number AS request_line, min(requested_at) AS requested_at,
        sum(request_usd) AS usd
    FROM steps.own_requests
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
    session_id, transcript_id, line_number, coalesce(called_at, ordered_at) AS happened_at, cause, sign, subject, cost_usd,
    if(milliseconds BETWEEN 0 AND 30 * 60 * 1000, milliseconds / 1000, NULL) AS seconds
FROM priced
UNION ALL
SELECT session_id, transcript_id, line_number, ordered_at, kind, detail, subject, NULL, NULL
FROM steps.own_events
WHERE kind = 'hook_failure'
