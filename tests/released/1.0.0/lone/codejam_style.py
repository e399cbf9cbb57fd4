import sys

secret = int(sys.argv[1])
for _ in range(7):
    guess = int(input())
    print("=" if guess == secret else "<" if secret < guess else ">", flush=True)
    if guess == secret:
        sys.exit(0)
input()
sys.exit("too many guesses")
