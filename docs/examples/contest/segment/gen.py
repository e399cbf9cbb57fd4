import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(1, 3)
print(n)
print(*(random.randint(-5, 5) for _ in range(n)))
