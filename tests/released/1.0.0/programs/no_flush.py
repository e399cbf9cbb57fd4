import sys

sys.stdin.readline()
print("? 1")
sys.stdin.readline()
