-- The spend and the changed lines of the covered sessions, also outside the period.
--   ...  the columns of `derived.spend`, and those of `sessions` that say where it took place
SELECT spend.*, project, repository, label FROM derived.spend JOIN questions.covered USING (session_id)
