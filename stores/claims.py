"""Which run may call a judge just now, so that two runs never pay for the same item.

A claim is a lock held through the operating system, which frees it the moment its process dies.
"""

from pathlib import Path

from filelock import FileLock, Timeout


class Claim:
    def __init__(self, study_folder: Path, fingerprint: str) -> None:
        self._lock = FileLock(study_folder / ".claims" / fingerprint)

    def take(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._lock.release()
