"""The code that exports hold. It runs elsewhere, on Python 3.9 or later, with nothing installed.

Each module of judge that it imports is copied with it, so it imports only the pure ones.
"""
