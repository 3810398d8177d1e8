# What happens when a step fails. Each wait in `backoff` is one more try; `end` follows the last.
version: 1

classes:
  transient: { backoff: [2s, 15s, 2m], end: dead_letter }
  runtime_failure: { backoff: [3s, 10s, 30s], end: dead_letter }
  tool_failure: { backoff: [3s, 10s], end: blocked }
  invalid_output: { backoff: [], end: dead_letter }
  policy_block: { backoff: [], end: blocked }
  internal_error: { backoff: [1s], end: dead_letter }
  unrecoverable: { backoff: [], end: blocked }

# A running service tries a dead letter of the transient class again after each of these waits.
revive: [15m, 1h, 4h]

# Each wait is lengthened by up to this share of itself, at random.
jitter: 0.25
max_recoveries: 8
max_in_a_row: 5

# Turns that only ask a model to restate an answer that did not fit its schema.
output_repairs: 2

# These clocks stand still while the machine sleeps or the service is stopped.
turn_timeout: 2h
stall_timeout: 35m
git_timeout: 10m
sign_timeout: 30s

# The pause after a usage limit that names no reset time.
quota_wait: 15m

# The waits while GitHub cannot be reached. The last one repeats, and none counts as a try.
outage_backoff: [5s, 30s, 2m, 10m]
