import sys

input()
print("bit 1 is", input("? 1\n"), "\u2713", file=sys.stderr)
raise KeyError("lost")
