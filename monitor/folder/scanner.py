"""Finding the files that changed by looking, which works where events do not."""

import errno
import os
import stat
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from monitor.folder.chore import Chore
from monitor.folder.marks import NO_MARK, Marks, Seen, mark_of, seen_now

RECENT = 64  # files that get a look every tick
SLICE = 200  # entries looked at in one step
COARSEST_CLOCK = 2.0  # seconds, on FAT: changes closer together may leave the same time
SYSTEM_FOLDERS = {"lost+found", "System Volume Information", "$RECYCLE.BIN", "@eaDir", "#recycle"}


class Scanner:
    """Folders and recent files get a look every `tick` seconds, and every file every ten ticks.

    Large trees get their looks less often, so that each kind takes about a hundredth of a core.
    """

    def __init__(self, root: Path, marks: Marks, ignore: Callable[[str], bool], tick: float) -> None:
        self.marks = marks
        self.found: list[Seen] = []
        self.unreadable: dict[str, str] = {}  # sub-folders, with the cause
        self.mounted = False
        self.identity: tuple[int, int] | None = None  # of the root
        self.has_listed = self.has_swept = False  # since it started over
        self.has_lost_files = False  # `marks` has dropped files that are gone
        self._root, self._ignore = os.path.join(root, ""), ignore
        self._folders = {"": NO_MARK}  # each but the root ends with a slash
        self._changed = {"": None}
        self._links: dict[str, str] = {}  # by where they lead
        self._recent: dict[str, None] = {}
        self._present: array[int] | None = None  # the hashes of the paths that the sweep under way has met
        self._glance = Chore(self._look_at_recent, tick)
        self._listing = Chore(self._list_changed, 0, rest=20, longest=3 * tick)
        self._round = Chore(self._look_at_folders, tick, rest=200)
        self._sweep = Chore(self._look_at_everything, 10 * tick, rest=80)

    @property
    def is_listing(self) -> bool:
        """More of the same find may follow."""
        return self._listing.is_under_way

    def step(self) -> float:
        """Do a slice of what is due, and say when more is. Raises OSError if the root is away."""
        now, chores = time.monotonic(), [self._glance, self._listing, self._round, self._sweep]
        if not self._changed and not self.is_listing:
            chores.remove(self._listing)
        if chore := next((one for one in chores if one.due <= now), None):
            chore.step()
            return now
        return min(one.due for one in chores)

    def look(self, path: str) -> os.stat_result | None:
        """None unless it is a plain file that is there."""
        try:
            status = os.stat(self._root + path)
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) else None

    def wants(self, path: str) -> bool:
        return not any(self._ignore(name) or name in SYSTEM_FOLDERS for name in path.split("/"))

    def note(self, path: str, mark: int) -> None:
        """The file has just changed to this state, and may well change again."""
        self.marks[path] = mark
        if self._present is not None:
            self._present.append(hash(path))
        self.keep_an_eye_on([path])

    def keep_an_eye_on(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._recent.pop(path, None)
            self._recent[path] = None
        while len(self._recent) > RECENT:
            del self._recent[next(iter(self._recent))]

    def start_over(self) -> None:
        """Anything may have happened."""
        self._changed |= dict.fromkeys(self._folders)
        self.has_listed = self.has_swept = False
        self._glance.due = self._listing.due = self._sweep.due = 0

    def list_soon(self, folder: str) -> None:
        self._changed[folder] = None

    # The chores

    def _look_at_recent(self) -> Iterator[None]:
        root, mounted = os.stat(self._root), os.path.ismount(os.path.realpath(self._root))
        if self.mounted and not mounted and not os.listdir(self._root):
            raise OSError(errno.ENOENT, "nothing is mounted there")
        self.mounted, self.identity = mounted, (root.st_dev, root.st_ino)
        recent = list(self._recent)
        for folder in {"", *self.unreadable, *(path[: path.rfind("/") + 1] for path in recent)}:
            self._look_at_folder(folder)
        self._compare(recent, thorough=True)
        yield

    def _look_at_folders(self) -> Iterator[None]:
        for number, folder in enumerate(list(self._folders), 1):
            self._look_at_folder(folder)
            if number % SLICE == 0:
                yield

    def _list_changed(self) -> Iterator[None]:
        """Only new names get a closer look. A folder that changes meanwhile waits for the next round."""
        folders, self._changed = list(self._changed), {}
        while folders:
            yield from self._list(folders.pop(), folders.append, thorough=False)
        self.has_listed = True

    def _look_at_everything(self) -> Iterator[None]:
        present = self._present = array("q")
        try:
            for folder in list(self._folders):
                yield from self._list(folder, self.list_soon, thorough=True)
        finally:
            self._present = None
        self.has_swept = True
        keys = np.frombuffer(present, np.int64)
        # A folder that shows nothing, or only part of itself, may yet come back.
        if len(keys) and not self.unreadable and len(self.marks) > 1.1 * len(keys) + SLICE:
            self.marks.keep_only(keys)
            self.has_lost_files = True

    # Their parts

    def _look_at_folder(self, folder: str) -> None:
        try:
            if mark_of(os.stat(self._root + folder)) == self._folders.get(folder):
                return
        except OSError:
            pass
        self.list_soon(folder)

    def _list(self, folder: str, descend: Callable[[str], None], thorough: bool) -> Iterator[None]:
        try:
            status = os.stat(self._root + folder)
            is_warm = abs(time.time() - status.st_mtime) < COARSEST_CLOCK
            with os.scandir(self._root + folder) as entries:
                while part := list(islice(entries, SLICE)):
                    self._take_in(folder, part, descend, thorough)
                    yield
        except OSError as error:
            self._folders[folder] = NO_MARK
            if not folder:
                raise
            if isinstance(error, FileNotFoundError | NotADirectoryError):
                del self._folders[folder]
                self.unreadable.pop(folder, None)
            else:
                self.unreadable[folder] = error.strerror or str(error)
        else:
            self._folders[folder] = NO_MARK if is_warm else mark_of(status)
            self.unreadable.pop(folder, None)

    def _take_in(
        self, folder: str, entries: list[os.DirEntry[str]], descend: Callable[[str], None], thorough: bool
    ) -> None:
        paths = []
        for entry in entries:
            if not _is_folder(entry):
                paths.append(folder + entry.name)
            elif (below := f"{folder}{entry.name}/") not in self._folders and self._may_enter(entry, below):
                self._folders[below] = NO_MARK
                descend(below)
        if self._present is not None:
            self._present.extend(map(hash, paths))
        self._compare(paths, thorough)

    def _compare(self, paths: list[str], thorough: bool) -> None:
        for path, mark in zip(paths, self.marks.of(paths), strict=True):
            if (thorough or mark == NO_MARK) and (status := self.look(path)) and mark_of(status) != mark:
                seen = seen_now(path, status)
                self.marks[path] = seen.mark
                if not self._ignore(path[path.rfind("/") + 1 :]):
                    self.found.append(seen)

    def _may_enter(self, entry: os.DirEntry[str], folder: str) -> bool:
        """A link is followed unless it leads to files that are met by another way."""
        if not self.wants(entry.name):
            return False
        if not entry.is_symlink():
            return True
        target, root = Path(entry.path).resolve(), Path(self._root).resolve()
        if target.is_relative_to(root) or root.is_relative_to(target):
            return False
        if self._links.get(str(target)) not in self._folders:
            self._links[str(target)] = folder
        return self._links[str(target)] == folder


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False
