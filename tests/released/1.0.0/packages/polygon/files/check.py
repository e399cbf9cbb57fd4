import sys
from pathlib import Path

found, wanted = (int(Path(name).read_text()) for name in sys.argv[2:4])
if found != wanted:
    sys.exit(f"wrong answer expected {wanted}, found {found}")
