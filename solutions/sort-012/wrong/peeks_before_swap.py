# judge: expect WA query-limit
"""The Dutch flag method, but it reads the far end to save a swap, and reads it again later."""


def get(i):
    print("get", i, flush=True)
    return int(input())


zeros, current, last = 0, 1, int(input())
while current <= last:
    value = get(current)
    if value == 2:
        if current < last and get(last) != 2:
            print("swap", current, last)
        last -= 1
        continue
    if value == 0:
        zeros += 1
        if zeros < current:
            print("swap", zeros, current)
    current += 1
print("Sorted!")
