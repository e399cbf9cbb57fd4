"""How to ask each language "where are you?". Each module here has an `INSPECTOR`."""

MODULES = {"python": "python", "cpp": "native"}  # by the language's family
