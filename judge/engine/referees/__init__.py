"""The kinds of referee. Each judges one test against whatever plays the solution."""
