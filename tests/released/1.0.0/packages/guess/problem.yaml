problem_format_version: 2025-09
name: Guess
type: interactive
limits:
  time_limit: 2
