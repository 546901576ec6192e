-- How often did an eval's trial pass with a kind of finding, and without? One row for each of `kinds`, over the sessions
-- that have a reward. A trial passes with a reward of 1 or more.
-- Uses: steps.raw_findings, steps.totals
WITH kinds AS (
    SELECT unnest(getvariable('kinds')) AS kind, unnest(getvariable('severities')) AS severity
)

SELECT
    kind,
    count(found.kind) AS count_with,
    count(found.kind) FILTER (reward >= 1) AS completed_with,
    count(*) - count_with AS count_without,
    count(*) FILTER (reward >= 1) - completed_with AS completed_without,
    avg(reward) AS mean_reward
FROM steps.totals
CROSS JOIN kinds
LEFT JOIN (SELECT DISTINCT session_id, kind, severity FROM steps.raw_findings) AS found USING (session_id, kind, severity)
WHERE transcript_id IS NULL AND reward IS NOT NULL
GROUP BY kind
ORDER BY list_position(getvariable('kinds'), kind)
