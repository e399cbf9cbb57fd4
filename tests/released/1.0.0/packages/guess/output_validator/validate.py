import sys
from pathlib import Path

secret = int(Path(sys.argv[1]).read_text())
for _ in range(7):
    guess = int(input())
    print("=" if guess == secret else "<" if secret < guess else ">", flush=True)
    if guess == secret:
        sys.exit(42)
input()
Path(sys.argv[3], "judgemessage.txt").write_text("too many guesses\n")
sys.exit(43)
