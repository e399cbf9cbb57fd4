"""The rules of the game. Standard library only, and no I/O."""
