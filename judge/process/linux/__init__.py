"""Every Linux-only call. `judge.process.tree.is_portable` decides whether they are used."""
