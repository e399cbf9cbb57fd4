"""Parts that the readers of other judges' formats share, and the smaller readers."""
