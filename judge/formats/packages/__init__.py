"""What the readers of other judges' packages share."""
