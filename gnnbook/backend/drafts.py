"""Write under another name first, so that a failure cannot leave half a result."""

import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name for a new file or folder, which takes the place and the permissions of
    ``path`` if all goes well. If nothing is made under it, ``path`` stays as it is."""
    path, token = path.resolve(), uuid.uuid4().hex[:8]
    prefix = f".gnnbook-{zlib.crc32(os.fsencode(path.name)):08x}-"
    private = path.with_name(prefix + token)
    draft = private / path.name
    # Not hidden: if the power fails between the renames, this is the old result.
    old = path.with_name(f"{path.name}.old-{token}")
    try:
        for left in path.parent.glob(f"{prefix}*"):  # by a process that was killed
            shutil.rmtree(left, ignore_errors=True)
        private.mkdir(0o700, parents=True)
        yield draft
        if not private.exists():
            raise OSError("another program has been writing it too")
        for new in [*draft.glob("*"), draft] if draft.exists() else []:
            if (replaced := path.parent / new.relative_to(private)).exists():
                shutil.copymode(replaced, new)
        if draft.is_dir() and path.exists():  # no system replaces a folder in one step
            path.rename(old)
        if draft.exists():
            draft.replace(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for folder in (private, old):
            shutil.rmtree(folder, ignore_errors=True)
