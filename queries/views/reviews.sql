-- What did people say about a job? One row per saved review, with its session's figures as they were at that moment.
--   review_id            the caller's id for the job
--   recorded_at          when it was saved
--   job_type             the kind of job; null if unknown. Of spellings such as `Bug fix` and `bug_fix`, one stands for all
--   completion           `yes` or `no`: whether the person says that the job got done
--   gap_reasons          with `no`, any of `incomplete`, `missed_brief`, `incorrect` and `missing_tool`
--   overall              the person's rating, from 1 to 5
--   quality              the person's rating, from 1 to 5
--   speed                the person's rating, from 1 to 5
--   resource_efficiency  the person's rating, from 1 to 5
--   task                 what was asked for, as the caller claimed
--   action               what was done, as the caller claimed
--   result               what was delivered, as the caller claimed
--   verification         how it was checked, as the caller claimed
--   context              the caller's claims by name, such as `context['model']`
--   resources            the caller's claims by name, such as `resources['cost']`
--   session_id           the linked session, if any
--   is_measured          whether that session could be read; if not, every later column is null
--   runtime              as in `sessions`
--   model                as in `sessions`
--   project              as in `sessions`
--   problem_kinds        the kinds of its findings that are problems
--   note_kinds           the kinds of its findings that are notes
--   problem_loops        its stuck and failing loops
--   human_turns          as in `sessions`
--   tool_calls           as in `sessions`
--   finished_calls       as in `sessions`
--   failed_calls         as in `sessions`
--   failure_rate         as in `sessions`
--   test_runs            as in `sessions`
--   ended_green          as in `sessions`
--   lines_added          as in `sessions`
--   lines_removed        as in `sessions`
--   cost_usd             as in `sessions`
--   cost_source          as in `sessions`
--   warning_kinds        the kinds of its findings that are warnings
--   cost_is_lower_bound  as in `sessions`
SELECT
    review_id, recorded_at,
    first(job_type) OVER (PARTITION BY job_key(job_type) ORDER BY job_type <> job_key(job_type), job_type) AS job_type,
    completion, gap_reasons, overall, quality, speed, resource_efficiency,
    task, action, result, verification, context, resources,
    session_id, tool_calls IS NOT NULL AS is_measured, runtime, model, project, problem_kinds, note_kinds, problem_loops,
    human_turns, tool_calls, finished_calls, failed_calls, failed_calls / nullif(finished_calls, 0) AS failure_rate,
    test_runs, ended_green, lines_added, lines_removed, cost_usd, cost_source, warning_kinds,
    coalesce(cost_is_lower_bound, nullif(cost_source = 'partial', false)) AS cost_is_lower_bound
FROM stored.reviews
-- A review is covered with its session. If the store lacks that session, the filters meet what the review itself holds.
WHERE session_id IN (SELECT session_id FROM questions.covered) OR (
    NOT coalesce(session_id IN (SELECT session_id FROM base.agents), false)
    AND len(getvariable('roots')) = 0
    AND is_in_period(recorded_at)
    AND passes_filters({project: project, repository: project, branches: []::VARCHAR[], runtime: coalesce(runtime, context['runtime'])})
)
ORDER BY recorded_at, review_id
