"""`--cluster`: solutions judged on the workers of a Dask scheduler.

A job is one whole solution, so that its build stays where its tests run. A job names its files by
path, as everywhere else. Each worker gets them in a mirror of the caller's folders, and the paths
in a job are moved into that mirror as it is unpacked, and out of it as its result is packed.
"""
