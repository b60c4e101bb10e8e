"""Fetching the public corpora from their publishers."""

import logging
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pooch

from frustrating.errors import DataError, SettingError, check_choice, suggest
from frustrating.files import write_atomically
from frustrating.jobs import Report, no_report

DEFAULT_LOCALE = "en-US"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class DataSet:
    title: str
    credit: str
    licence: str
    base_url: str
    hashes: Mapping[str, str]  # the SHA-256 of each file under `base_url`
    by_hand: str  # what to do with the files after fetching them some other way


DATA_SETS = {
    "massive": DataSet(
        title="MASSIVE 1.0",
        credit="FitzGerald et al. 2022, built on SLURP by Bastianelli et al. 2020",
        licence="CC BY 4.0",
        base_url="https://amazon-massive-nlu-dataset.s3.amazonaws.com/",
        hashes={
            "amazon-massive-dataset-1.0.tar.gz": (
                "7df623fd2d300a4d235d6ee5bd396c9a28258d3a0ccb29abdb054506eba153f8"
            )
        },
        by_hand="Unpack it, and give 1.0/data/en-US.jsonl, or another locale's file, as DATA.",
    ),
    "snips": DataSet(
        title="SNIPS",
        credit="Coucke et al. 2018, in the split of Goo et al. 2018",
        licence="CC0",
        base_url="https://raw.githubusercontent.com/MiuLab/SlotGated-SLU/"
        "61f0307c729b1fad479ef1de94aa5ac5dee601b0/data/snips/",
        hashes={
            "train/seq.in": "04ad1e3f2121d83c6478f9a4b17d2dbdc21d06d6127f73cb7af835ed733f9855",
            "train/seq.out": "fd5f2121d8055827e5d6b3d3bac30f3d7e94e82a5d437751960cbdd9e1b4f6d3",
            "train/label": "bfd7df6cf9dd76c5da5d8b61bc85f90386197bdd3d7510c1d324c051537b962f",
            "valid/seq.in": "64e0f6d8ad8aab3a3828164d7d53731a0993d3ca1aed437ceaca6d3d568d410e",
            "valid/seq.out": "712e6d34feb8d52d208b820a5f8bae6e6ff990f08374507dfde22de389088319",
            "valid/label": "9c1dd041216f647bcfca838aaf1a48eb5781e4404256d31ff07cd38a5436c52f",
            "test/seq.in": "c1e341173fcea2951a8ca371956a6f81c76de87b9583c62eb87edd6158fa3a7c",
            "test/seq.out": "58c07c9097d5e1f78889765c2a535a160f6455b90b3142055c8051847afcca47",
            "test/label": "37a26da3ad079bb41c42c85a3a8f827eb47efec4c5917ce5d08f4b2736e4f830",
        },
        by_hand="Put their train, valid and test folders in one folder, and give that as DATA.",
    ),
}


def download(
    name: str,
    folder: Path | None = None,
    *,
    locale: str | None = None,
    mirror: str | None = None,
    progress: Report = no_report,
) -> Path:
    """Put a data set in `folder`, by default one of its own name, and return the path to read.

    Files are kept in the user's cache folder, so a second locale needs no second download.
    """
    check_choice("data set", name, DATA_SETS)
    if locale and name != "massive":
        raise SettingError(f"--locale is for massive. {name} is in English only.")
    if mirror and not mirror.startswith(("http://", "https://")):
        raise SettingError(f"--mirror must start with http:// or https://, not {mirror!r}.")
    folder = folder or Path(name)
    if folder.exists() and not folder.is_dir():
        raise SettingError(f"{folder} is a file. Name a folder with --output.")
    data_set = DATA_SETS[name]
    base_url = mirror.rstrip("/") + "/" if mirror else data_set.base_url
    fetched = {file: _fetch(name, base_url, file, progress) for file in data_set.hashes}
    if name == "massive":
        (archive,) = fetched.values()
        path = folder / f"{locale or DEFAULT_LOCALE}.jsonl"
        _save({path: _locale_file(archive, locale or DEFAULT_LOCALE)})
        return path
    _save({folder / file: cached.read_bytes() for file, cached in fetched.items()})
    return folder


def _fetch(name: str, base_url: str, file: str, progress: Report) -> Path:
    data_set, url = DATA_SETS[name], base_url + file
    bar = _Bar(file, progress)
    cached = Path(pooch.os_cache("frustrating")) / name / file
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        downloader = pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
        pooch.retrieve(url, data_set.hashes[file], cached.name, cached.parent, None, downloader)
    except OSError as error:  # the errors of requests are OSErrors too
        if error.filename or error.errno:
            raise DataError(f"Can't save {cached}: {error.strerror or error}.") from None
        status = getattr(getattr(error, "response", None), "status_code", None)
        problem = f"Can't fetch {url}: " + (f"error {status}" if status else "no connection")
    except ValueError:
        problem = f"{url} is not the published file: its SHA-256 differs"
    else:
        return cached
    addresses = "".join(f"\n  {data_set.base_url}{file}" for file in data_set.hashes)
    raise DataError(f"{problem}. To get the data by hand, fetch{addresses}\n{data_set.by_hand}")


def _locale_file(archive: Path, locale: str) -> bytes:
    """One member's bytes. Nothing is unpacked by the names in the archive."""
    locales = []
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if path.suffix == ".jsonl" and not path.name.startswith("."):
                if path.stem == locale and (content := tar.extractfile(member)):
                    return content.read()
                locales.append(path.stem)
    raise SettingError(f"MASSIVE has no locale {locale!r}. {suggest(locale, sorted(locales))}")


def _save(files: Mapping[Path, bytes]) -> None:
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise SettingError(
                    f"Won't write over {path}, which isn't the published file. "
                    "Move it, or name another folder with --output."
                )
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, [content])
    except OSError as error:
        raise DataError(f"Can't write {error.filename}: {error.strerror}.") from None


class _Bar:
    """What pooch asks of a progress bar."""

    def __init__(self, file: str, report: Report) -> None:
        self._file, self._report = file, report
        self.total = self._done = 0

    def update(self, size: int) -> None:
        self._done += size
        self._report(self._file, self._done, max(self.total, self._done))

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass
