role, number = input().split()
if role == "tell":
    print(number)
else:
    print("?", flush=True)
    input()
    print("?", flush=True)
    print("!", input())
