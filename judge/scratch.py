"""Measures and empties folders that a stranger's program has written to."""

import os
import stat

_MOST_ENTRIES = 20_000
_TOO_MUCH = 1 << 62


def size_of(folder: str) -> int:
    """The bytes in use. A folder that is too crowded or too deep to measure is too large."""
    total = entries = 0
    pending = [folder]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entries > _MOST_ENTRIES:
                        return _TOO_MUCH
                    total += _entry_size(entry)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return _TOO_MUCH
    return total


def _entry_size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_blocks * 512
    except FileNotFoundError:
        return 0


def empty(folder: str) -> None:
    """Removes all that is in the folder. Subfolders are hoisted, so that depth is no obstacle."""
    os.chmod(folder, 0o700)
    while names := os.listdir(folder):
        for name in names:
            path = os.path.join(folder, name)
            if not _unlock_if_folder(path):
                os.unlink(path)
                continue
            for inner in os.listdir(path):
                inner_path = os.path.join(path, inner)
                if _unlock_if_folder(inner_path):
                    os.rename(inner_path, os.path.join(folder, os.urandom(8).hex()))
                else:
                    os.unlink(inner_path)
            os.rmdir(path)


def remove(folder: str) -> None:
    try:
        empty(folder)
        os.rmdir(folder)
    except OSError:
        return


def _unlock_if_folder(path: str) -> bool:
    if not stat.S_ISDIR(os.lstat(path).st_mode):
        return False
    os.chmod(path, 0o700)
    return True
