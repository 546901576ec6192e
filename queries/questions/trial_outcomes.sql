-- How often did an eval's trial pass with a kind of finding, and without? One row for each of `kinds`, over the sessions
-- that have a reward. A trial passes with a reward of 1 or more.
WITH kinds AS (
    SELECT unnest(getvariable('kinds')) AS kind, unnest(getvariable('severities')) AS severity
)

SELECT
    kind,
    count(*) FILTER (has_it) AS count_with,
    count(*) FILTER (has_it AND reward >= 1) AS completed_with,
    count(*) - count_with AS count_without,
    count(*) FILTER (reward >= 1) - completed_with AS completed_without,
    avg(reward) AS mean_reward
FROM (SELECT *, has_finding(judged, kind, severity) AS has_it FROM questions.judged, kinds)
WHERE is_session AND reward IS NOT NULL
GROUP BY kind
ORDER BY list_position(getvariable('kinds'), kind)
