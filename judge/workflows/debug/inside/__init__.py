"""Scripts for the solution's Python and for gdb's. They need only Python 3.9, and not `judge`."""
