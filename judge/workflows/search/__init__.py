"""Generated cases: for a failure to shrink, for the worst input, or for all solutions alike."""
