import os

os.write(1, b"? 1\r\n\n\xff\x00\n")
