"""The reports of `judge compare`."""
