-- What did the agents call? One row per call, counted once however many files hold it.
--   session_id     the session
--   transcript_id  the agent that made it
--   call_id        the runtime's own id
--   tool           the runtime's name for the tool
--   category       `shell`, `edit`, `read` (also waits and polls) or `other`
--   target         an edit's path, or a command's program
--   status         `ok`, `failed`, `refused`, `interrupted` or `unknown`
--   refused_by     `hook`, `rule`, `approval` or `person`
--   test_outcome   `passed`, `failed` or `unknown`; null if it is no test run
--   lines_added    by this call
--   lines_removed  by this call
--   model          the model that made it
--   called_at      when
--   line_number    where it stands in the transcript's file. If that goes on in other files, the count goes on too
--   cause          why it failed, also where a pipe hid its exit status; null if it did not fail
--   subject        the program, module, file, rule or skill that the cause is about
--   scratch_lines  lines of plans, memory and temporary files, which are not in the two counts above
--   seconds        from the call to its final result
--   result_bytes   the size of the text that the model was given
--   branch         the git branch that it was made on; null if none
SELECT
    session_id, transcript_id, call_id, tool, category, target, status, refused_by, test_outcome,
    lines_added, lines_removed, model, called_at, line_number, cause, coalesce(subject, printed_subject) AS subject,
    scratch_lines, if(finished_at >= called_at, (epoch_ms(finished_at) - epoch_ms(called_at)) / 1000, NULL) AS seconds,
    result_bytes, branch
FROM base.own_calls
SEMI JOIN questions.covered USING (session_id)
