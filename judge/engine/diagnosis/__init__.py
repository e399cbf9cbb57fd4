"""Evidence and hints for a test that has failed. Nothing here changes a verdict."""
