"""Shows results and events. Decides nothing."""
