-- One row per main agent whose context grew long, at the first such request, with what compacting would have saved.
WITH requests AS (
    SELECT
        session_id, transcript_id, line_number, requested_at, whole_input, cache_read_tokens, cache_read_rate, list_price_usd,
        coalesce(cache_write_usd / nullif(cache_write_tokens, 0), input_rate) AS write_rate,
        coalesce(output_usd / nullif(output_tokens, 0), 5 * input_rate) AS output_rate,
        least(first(whole_input) OVER in_order, 80000) AS opening,  -- A larger one holds an earlier conversation.
        whole_input < 0.7 * lag(whole_input) OVER in_order AS was_compacted
    FROM base.own_requests
    SEMI JOIN (
        SELECT transcript_id FROM derived.charges JOIN base.transcripts USING (transcript_id)
        WHERE parent_id IS NULL AND peak_context > getvariable('long_context').tokens
    ) USING (transcript_id)
    WHERE has_context
    WINDOW in_order AS (PARTITION BY transcript_id ORDER BY line_number)
),

-- A compaction writes a summary, and leaves the opening and some more. The two ends of what is usual give the range.
replayed AS (
    SELECT
        *,
        getvariable('long_context').tokens - opening - kept AS freed,
        greatest(ceil((max(whole_input) OVER in_order - getvariable('long_context').tokens) / freed), 0) AS compactions
    FROM (SELECT *, count(*) FILTER (was_compacted) OVER (PARTITION BY transcript_id ORDER BY line_number) AS period FROM requests)
    CROSS JOIN (VALUES (true, 10000, 50000), (false, 5000, 20000)) AS ends (is_low, summary, kept)
    WINDOW in_order AS (PARTITION BY transcript_id, is_low, period ORDER BY line_number)
),

saved AS (
    SELECT
        *,
        compactions > lag(compactions, 1, 0) OVER (PARTITION BY transcript_id, is_low, period ORDER BY line_number) AS compacts,
        least(compactions * freed, greatest(whole_input - opening - kept, 0)) AS fewer,
        if(
            compacts,
            -- The compaction reads what this request did, and so saves nothing on it.
            -summary * output_rate - (opening + kept) * write_rate + (compactions - 1) * freed * cache_read_rate,
            least(fewer, cache_read_tokens) * cache_read_rate + greatest(fewer - cache_read_tokens, 0) * write_rate
        ) AS usd
    FROM replayed
)

SELECT
    session_id, transcript_id,
    min(line_number) FILTER (compacts) AS line_number, min(requested_at) FILTER (compacts) AS happened_at,
    sum(list_price_usd) FILTER (is_low AND whole_input > getvariable('long_context').tokens) AS cost_usd,
    max(whole_input) AS size,
    [
        {name: 'saving_usd', amount: round(sum(usd) FILTER (is_low), 9)},
        {name: 'most_usd', amount: round(sum(usd) FILTER (NOT is_low), 9)},
        {name: 'compactions', amount: count(*) FILTER (compacts AND is_low)}
    ] AS tallies
FROM saved
GROUP BY session_id, transcript_id
