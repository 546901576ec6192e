-- One row per session in which a hook refused calls.
SELECT session_id, list(place ORDER BY place) AS places, count(*) AS calls
FROM base.own_calls
WHERE refused_by = 'hook'
GROUP BY session_id
