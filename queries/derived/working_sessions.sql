-- The sessions that made a call. One row each.
--   session_id         the session
--   activities         the programs that it ran, its tools and their categories. They tell what it could have met
--   instruction_edits  when it changed a file such as AGENTS.md, and the names that it wrote there
SELECT
    session_id,
    distinct_names(list(DISTINCT tool) || list(DISTINCT category) || list(DISTINCT target) FILTER (category = 'shell')) AS activities,
    list_sort(list({called_at: called_at, names: string_split(names_written, ' ')}) FILTER (names_written IS NOT NULL)) AS instruction_edits
FROM base.own_calls
GROUP BY session_id
