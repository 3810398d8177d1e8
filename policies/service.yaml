# The service as a whole. A running service picks up changes to this file.
version: 1

workers: 3
# A repository's own `max_parallel` wins over this.
max_parallel_per_repo: null
# No new task starts while this many wait for approval or are completed and not landed.
max_waiting_for_review: null
# Suites of checks that run at once.
max_suites: 4
# Checks that take no longer than this are run on trial merges of completed runs when a worker is free.
quick_checks: 60s
# How often open pull requests are looked at. A webhook brings the next look forward.
github_poll: 60s

# How long a stopping service lets steps finish before it interrupts them.
drain_timeout: 10s
# System failures in a row (a full disk, a broken database) before the service rests and probes.
degrade_after: 3

# Ceilings on tokens over the last 24 hours and the last five. No model turn starts above one.
tokens:
  overall: { day: null, five_hours: null }
  per_repo: { day: null, five_hours: null }

# How long a finished run keeps its worktree. Its content is saved under a ref first.
# A gate checkout goes when it has been unused for as long as `completed`.
retention: { landed: 1h, completed: 7d, stopped: 14d }
