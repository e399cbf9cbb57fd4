guess = 1
while input(f"{guess}\n") != "=":
    guess += 1
