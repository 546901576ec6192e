-- How were jobs rated, and how did their sessions go? The first row is the total, then one for each job type.
WITH chosen AS (
    SELECT
        *,
        -- A session that was reviewed twice counts once, as it last stood.
        is_measured AND row_number() OVER (
            PARTITION BY session_id, is_measured ORDER BY recorded_at DESC, review_id
        ) = 1 AS counts
    FROM main.reviews
    WHERE getvariable('job_type') IS NULL OR coalesce(job_type, 'unknown') = getvariable('job_type')
)

SELECT
    job_type,
    count(*) AS count,
    count(*) FILTER (completion = 'yes') AS completed,
    completed / nullif(count(*), 0) AS completion_rate,
    {
        'overall': avg(overall), 'quality': avg(quality), 'speed': avg(speed),
        'resource_efficiency': avg(resource_efficiency)
    } AS mean_ratings,
    if(bool_or(counts), {
        'sessions': count(*) FILTER (counts),
        'with_loop': count(*) FILTER (counts AND problem_loops > 0),
        'loops': sum(problem_loops) FILTER (counts),
        'ended_green': count(*) FILTER (counts AND ended_green),
        'ended_red': count(*) FILTER (counts AND NOT ended_green),
        'finished_calls': sum(finished_calls) FILTER (counts),
        'failed_calls': sum(failed_calls) FILTER (counts),
        'failure_rate': sum(failed_calls) FILTER (counts) / nullif(sum(finished_calls) FILTER (counts), 0),
        'sessions_with_cost': count(cost_usd) FILTER (counts),
        'cost_usd': round(sum(cost_usd) FILTER (counts), 9),
        'mean_cost_usd': round(avg(cost_usd) FILTER (counts), 9),
        'cost_is_lower_bound': count(*) FILTER (counts AND cost_is_lower_bound) > 0
    }, NULL) AS measured
FROM chosen
GROUP BY ROLLUP (job_type)
ORDER BY grouping(job_type) DESC, count DESC, job_type NULLS LAST
