"""The repository is not in the state that a git command needs."""

from agent_debrief.pipeline.causes import Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "git_locked",
        710,
        {r"(?:fatal|error): .{0,400}\.lock': File exists": "fatal: Unable to create '.git/index.lock': File exists."},
        subject="index.lock",
        title="Git finds its lock file taken",
        line="Run git commands one at a time. If git says that a lock file exists, wait and try again.",
        is_personal=True,
    ),
    ErrorPattern(
        "no_upstream",
        720,
        {
            r"fatal: The current branch \S+ has no upstream": "fatal: The current branch a has no upstream branch",
            r"aborted: you must first push": "aborted: you must first push the current branch to a remote",
        },
        subject="upstream",
        title="New branches have no upstream",
        line="Push a new branch with `git push --set-upstream origin HEAD`.",
        cured_by=("add",),
    ),
    ErrorPattern(
        "no_tracking",
        725,
        {r"There is no tracking information": "There is no tracking information for the current branch."},
        subject="tracking",
        title="The agent pulls a branch that has no upstream",
    ),
    ErrorPattern(
        "push_protected",
        730,
        {r"! \[remote rejected\]": " ! [remote rejected] main -> main (protected branch hook declined)"},
        subject="protected-branch",
        title="The remote declines the agent's pushes",
    ),
    ErrorPattern(
        "push_behind",
        740,
        {
            r"! \[rejected\].*\(fetch first\)": " ! [rejected]  main -> main (fetch first)",
            r"fatal: (?:Need to specify how to reconcile|Not possible to fast-forward)": (
                "fatal: Not possible to fast-forward, aborting."
            ),
        },
        subject="diverged",
        title="The branch has moved on the remote when the agent pushes or pulls",
        line="Run `git pull --rebase` before you push.",
    ),
    ErrorPattern(
        "push_rejected",  # After a rebase or an amend, pulling would undo it.
        745,
        {r"! \[rejected\]": " ! [rejected]  tax -> tax (non-fast-forward)"},
        subject="rejected-push",
        title="The agent's branch or tag differs from the remote's",
    ),
    ErrorPattern(
        "dirty_tree",
        750,
        {
            r"error: .{0,60}files would be (?:overwritten|removed)": (
                "error: Your local changes to the following files would be overwritten by checkout:"
            ),
            r"error: cannot .{0,30}: (?:You have unstaged|Your index contains)": (
                "error: cannot pull with rebase: You have unstaged changes."
            ),
        },
        subject="uncommitted-changes",
        title="Uncommitted changes stop a checkout, pull or rebase",
        line="Check `git status`, and commit or stash your changes, before you pull, rebase or switch branches.",
    ),
    ErrorPattern(
        "conflict",
        760,
        {
            r"CONFLICT \(": "CONFLICT (content): Merge conflict in cart.py",
            r"error: could not apply": "error: could not apply 1a2b3c4... Add tax",
            r"error: .{0,60} unmerged files": "error: Pulling is not possible because you have unmerged files.",
            r"error: you need to resolve": "error: you need to resolve your current index first",
        },
        subject="conflict",
        is_one_off=True,
    ),
    ErrorPattern(
        "ignored_path",
        770,
        {r"The following paths are ignored.*\n<path>": "The following paths are ignored by .gitignore:\nweb/«dist»"},
        about="file",
        title="The agent tries to add `{}`, which git ignores",
        cured_by=("ignored",),
    ),
    ErrorPattern(
        "branch_in_worktree",
        780,
        {r"fatal: \S+ is already (?:checked out|used by worktree)": "fatal: 'main' is already used by worktree"},
        subject="worktree",
        title="The agent checks out a branch that another worktree holds",
        line="In a worktree, branch from the remote's default branch instead of checking it out.",
    ),
    ErrorPattern(
        "not_a_repository",
        790,
        {r"(?:failed to run git: )?fatal: not a git repository": "fatal: not a git repository (or any parent): .git"},
        subject="no-repository",
        title="Git is run outside a repository",
    ),
    ErrorPattern(
        "no_identity",
        800,
        {r"Author identity unknown": "Author identity unknown"},
        subject="identity",
        title="Git has no author to commit as",
        by_hand="Set `user.name` and `user.email` with `git config` where the agent runs.",
    ),
    ErrorPattern(
        "no_revision",
        810,
        {
            r"fatal: (?:ambiguous argument|bad revision|invalid reference:|invalid upstream|couldn't find remote ref"
            r"|Not a valid object name) <q>(?:origin/)?(?P<name>[\w/-]++)(?!\.\w)": (
                "fatal: bad revision '«main»..HEAD'"
            ),
            r"error: pathspec <q><name><q> did not match": "error: pathspec '«master»' did not match any file(s)",
            r"fatal: <q><name><q> does not appear to be a git": (
                "fatal: '«fork»' does not appear to be a git repository"
            ),
        },
        title="Git does not know `{}`",
        cured_by=("branch",),
    ),
    ErrorPattern(
        "git_refuses",
        820,
        {
            r".*nothing (?:added )?to commit": "nothing to commit, working tree clean",
            r".*no changes added to commit": "no changes added to commit",
            r"fatal: .{0,200} already exists": "fatal: a branch named 'tax' already exists",
            r"error: (?:.{0,200} not fully merged|cannot lock ref|cannot delete branch|src refspec)": (
                "error: the branch 'tax' is not fully merged"
            ),
            r"fatal: .{0,200}(?:beyond a symbolic link|in progress|not currently on a branch|bad object|cannot lock ref"
            r"|unrelated histories|untracked files|dubious ownership|not have any commits|Needed a single revision)": (
                "fatal: No rebase in progress?"
            ),
            r"fatal: no upstream configured": "fatal: no upstream configured for branch 'tax'",
            r"No stash entries found": "No stash entries found.",
            r"pull request create failed": "pull request create failed: No commits between main and tax",
            r"a pull request for branch .{0,200}already exists": 'a pull request for branch "a" already exists:',
            r".*no pull requests found for branch": 'no pull requests found for branch "tax"',
            r".*Pull request .{0,80}is not mergeable": "X Pull request #4 is not mergeable",
        },
        is_one_off=True,
    ),
)

CAUSE = Cause(_PATTERNS)
