"""The control: a program from outside a package must be seen to reject before it may accept."""
