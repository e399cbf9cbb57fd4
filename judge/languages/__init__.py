"""The language table, toolchains and the build cache."""
