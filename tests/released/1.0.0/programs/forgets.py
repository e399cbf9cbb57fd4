task, value = input().split()
print(int(value) + (task == "encode"))
