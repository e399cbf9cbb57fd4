"""A tool as contests hand them out: it starts the solution, and always exits with 0."""

import subprocess
import sys

secret = int(input())
pipe = subprocess.PIPE
program = subprocess.Popen(sys.argv[1:], stdin=pipe, stdout=pipe, text=True)
print(10, file=program.stdin, flush=True)
while (words := program.stdout.readline().split())[0] == "?":
    print(int(secret <= int(words[1])), file=program.stdin, flush=True)
print("Correct" if int(words[1]) == secret else "Wrong")
