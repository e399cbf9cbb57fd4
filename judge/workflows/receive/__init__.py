"""`judge receive`: problem folders from the browser extension Competitive Companion."""
