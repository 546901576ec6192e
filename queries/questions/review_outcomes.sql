-- How often did the job get done with a kind of finding, and without? One row for each of `kinds`, over measured reviews.
WITH marked AS (
    SELECT
        kind,
        completion = 'yes' AS is_done,
        has_finding(reviews, kind, severity) AS has_it
    FROM main.reviews, (SELECT unnest(getvariable('kinds')) AS kind, unnest(getvariable('severities')) AS severity)
    WHERE is_measured AND (getvariable('job_type') IS NULL OR coalesce(job_type, 'unknown') = getvariable('job_type'))
)

SELECT
    kind,
    count(*) FILTER (has_it) AS count_with,
    count(*) FILTER (has_it AND is_done) AS completed_with,
    count(*) FILTER (NOT has_it) AS count_without,
    count(*) FILTER (NOT has_it AND is_done) AS completed_without
FROM marked
GROUP BY kind
ORDER BY list_position(getvariable('kinds'), kind)
