-- The corpus at a glance: one row for top-level agents alone, then one including subagents and helpers.
SELECT coalesce(sum(COLUMNS(* EXCLUDE (includes_subagents, session_id, is_main))), 0)::BIGINT
FROM (VALUES (false), (true)) AS sides (includes_subagents)
LEFT JOIN steps.agent_counts ON includes_subagents OR is_main
GROUP BY includes_subagents
ORDER BY includes_subagents
