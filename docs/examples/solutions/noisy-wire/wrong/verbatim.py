# judge: expect WA wrong-answer
print(input().split()[1])
