"""Clients of the engine, one for each larger command."""
