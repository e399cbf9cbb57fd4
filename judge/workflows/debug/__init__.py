"""One test under a debugger, with the judge live at the other end of the pipes."""
