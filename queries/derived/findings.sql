-- The findings, with what their spans cost. One row per finding.
--   ...       the columns of `derived.finding_spans`, without the places
--   cost_usd  as in `findings`
--   seconds   as in `findings`
WITH spans AS (
    SELECT DISTINCT transcript_id, line_number AS first_line, last_line FROM derived.finding_spans
),

requests AS (
    SELECT
        transcript_id, line_number, has_tokens,
        -- Where input is known only for a whole run, the price of a request leaves most of its cost out.
        coalesce(reported_usd, if(whole_input > 0, list_price_usd, NULL)) AS usd,
        lead(line_number) OVER in_order AS next_line,
        lag(line_number) OVER in_order IS NULL AS is_first
    FROM base.own_requests
    SEMI JOIN spans USING (transcript_id)
    WHERE is_total IS NOT TRUE
    WINDOW in_order AS (PARTITION BY transcript_id ORDER BY line_number)
),

-- A span begins with the last request at or before its first line. Some runtimes record a request after its calls.
costs AS (
    SELECT
        transcript_id, first_line, last_line,
        if(bool_or(has_tokens AND usd IS NULL), NULL, round(sum(usd), 9)) AS cost_usd
    FROM spans
    JOIN requests USING (transcript_id)
    WHERE coalesce(next_line > first_line, true) AND (line_number <= last_line OR is_first)
    GROUP BY ALL
),

gaps AS (
    SELECT
        transcript_id, first_line, last_line,
        epoch_ms(coalesce(lead(called_at) OVER in_order, finished_at)) - epoch_ms(called_at) AS milliseconds
    FROM spans
    JOIN base.own_calls USING (transcript_id)
    WHERE line_number BETWEEN first_line AND last_line
    WINDOW in_order AS (PARTITION BY transcript_id, first_line, last_line ORDER BY ordered_at)
),

times AS (
    SELECT transcript_id, first_line, last_line, sum(milliseconds) / 1000 AS seconds
    FROM gaps
    WHERE milliseconds BETWEEN 0 AND 30 * 60 * 1000
    GROUP BY ALL
)

SELECT found.* EXCLUDE (places, first_line), cost_usd, seconds
FROM (SELECT *, line_number AS first_line FROM derived.finding_spans) AS found
LEFT JOIN costs USING (transcript_id, first_line, last_line)
LEFT JOIN times USING (transcript_id, first_line, last_line)
