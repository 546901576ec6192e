-- What keeps getting in the agents' way? One row per repository, cause and subject, the most widespread first.
--   repository          as in `sessions`
--   cause               a [cause that is friction](rules.md#causes), `refused` or `hook_failure`
--   subject             the one name that it is about; null if there is none
--   sessions            sessions that met it
--   calls               how often they did
--   first_at            the first time; this and the next are null if no session that met it has times
--   last_at             the last time
--   cost_usd            the requests that came next, and had to deal with it
--   seconds             from each call until that request
--   trend               `new`, `ongoing` or `gone`
--   sessions_meanwhile  sessions that could have met it, from the first time to the last
--   later_sessions      such sessions that started after the last time
SELECT
    repository, cause, subject, sessions, calls, first_at, last_at, cost_usd, seconds, trend, sessions_meanwhile,
    later_sessions
FROM questions.recurrences
WHERE NOT is_pattern
ORDER BY sessions DESC, calls DESC, repository, cause, subject
