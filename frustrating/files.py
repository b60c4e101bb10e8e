"""Where the bundled sample is, and writing results without harming what is already there."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from frustrating.errors import SettingError

PathLike = str | os.PathLike[str]

# The sample is beside the package in a checkout, and inside it once installed.
_INSTALLED = Path(__file__).parent / "data_samples"
SAMPLES = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "data_samples"
SAMPLE_DATA = SAMPLES / "assistant"
SAMPLE_LISTS = SAMPLES / "nbest"


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a path that can't be written or that is an input."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists():
            if not target.is_file():
                kind = "a folder" if target.is_dir() else "not an ordinary file"
                raise SettingError(f"Can't write {path}: it is {kind}. Name a file.")
            if any(_is_same(target, source) for source in inputs):
                raise SettingError(f"Won't write over {path}: it is one of the inputs.")
        if not target.parent.is_dir():
            raise SettingError(f"Can't write {path}: there is no folder {target.parent}.")
        # Not `tempfile`, which on Windows retries without end in a folder that can't be written.
        probe = _draft_for(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise SettingError(f"Can't write {path}: {error.strerror}.") from None


def _draft_for(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(8)}.part")


def _is_same(target: Path, source: PathLike) -> bool:
    """An input of - is whatever file the shell has made stdin."""
    if os.fspath(source) == "-":
        return os.path.samestat(target.stat(), os.fstat(0))
    return Path(source).exists() and target.samefile(source)


def write_atomically(path: PathLike, chunks: Iterable[bytes | memoryview]) -> None:
    """Replace the file in one step. If anything fails, the old file stays as it was."""
    check_output(path)
    target = Path(os.path.realpath(path))
    draft = _draft_for(target)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
