"""`judge compare`: many solutions of one problem, on every test."""
