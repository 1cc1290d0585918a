"""Finding a GGUF file: on disk, in a Hugging Face repository, or by converting the built-in model."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from browseruse.core.errors import SetupError, require

STARTER = "HuggingFaceTB/SmolLM2-360M-Instruct"
STARTER_FILE = "smollm2-360m-instruct-q8_0.v1.gguf"  # count up when the conversion changes
USUAL_QUANT = "Q4_K_M"
_REPOSITORY = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<quant>[\w.-]+)|/(?P<file>.+\.gguf))?")
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


def starter_file(notify: Callable[[str], None]) -> Path:
    """The built-in model's file. It appears whole or not at all, and one process at a time makes it."""
    folder: Path = require("platformdirs", "local").user_cache_path("browseruse", appauthor=False) / "models"
    file, work = folder / STARTER_FILE, folder / "unfinished"
    if file.is_file():
        return file
    hub, locks = require("huggingface_hub", "local"), require("filelock", "local")
    converter = require("browseruse.models.local.convert", "local")
    notify(f"Fetching the built-in model, once: a 730 MB download, kept as 390 MB in {folder}")
    with _fetching(STARTER), locks.FileLock(folder / "lock"):
        if not file.is_file():
            for name in converter.FILES:
                hub.hf_hub_download(STARTER, name, local_dir=work)
            converter.convert(work, work / STARTER_FILE)
            (work / STARTER_FILE).replace(file)
            shutil.rmtree(work)
    return file


def gguf_file(spec: str, notify: Callable[[str], None]) -> Path:
    """The file that `spec` names: a path, `OWNER/REPO`, `OWNER/REPO:QUANT` or `OWNER/REPO/FILE.gguf`."""
    if (path := Path(spec).expanduser()).is_file():
        return path
    named = _REPOSITORY.fullmatch(spec)
    if not named or named["repo"].endswith(".gguf"):
        raise SetupError(f"there is no file {spec}: give local:FILE.gguf, or a repository as local:OWNER/REPO[:QUANT]")
    hub, repo = require("huggingface_hub", "local"), named["repo"]
    cache = Path(require("huggingface_hub.constants", "local").HF_HUB_CACHE)
    for folder in cache.glob(f"models--{repo.replace('/', '--')}/snapshots/*"):
        held = [file.relative_to(folder).as_posix() for file in folder.rglob("*.gguf")]
        if parts := _parts(held, named["file"], named["quant"]):
            return folder / parts[0]
    with _fetching(repo):
        offered = [name for name in hub.list_repo_files(repo) if name.endswith(".gguf")]
        if not (parts := _parts(offered, named["file"], named["quant"])):
            advice = f"add /FILE for one of {', '.join(offered)}" if offered else "such repositories end in -GGUF"
            raise SetupError(f"no GGUF file fits {spec}: {advice}")
        notify(f"Fetching {parts[0]} from {repo}, once")
        files = [hub.hf_hub_download(repo, part) for part in parts]
    return Path(files[0])


def _parts(names: list[str], file: str | None, quant: str | None) -> list[str]:
    """The files of the model asked for, if they are all among `names`. A large model comes in several."""
    models: dict[str, list[str]] = {}
    for name in sorted(names):
        if "mmproj" not in name:
            models.setdefault(_PART.sub("", name), []).append(name)
    ending = re.compile(rf"(?<![a-z0-9]){re.escape(quant or USUAL_QUANT)}\.gguf$", re.IGNORECASE)
    fitting = [_PART.sub("", file)] if file else list(filter(ending.search, models))
    parts = models.get(fitting[0], []) if fitting else []
    count = _PART.search(parts[0]) if parts else None
    return parts if not count or int(count[0][-5:]) == len(parts) else []


@contextmanager
def _fetching(repo: str) -> Iterator[None]:
    errors = require("huggingface_hub.errors", "local")
    try:
        yield
    except errors.RepositoryNotFoundError:
        raise SetupError(f"Hugging Face has no open repository {repo}: check the name, or set HF_TOKEN") from None
    except (OSError, errors.HTTPError, errors.HFValidationError) as failure:
        cause = str(failure).strip().partition("\n")[0]
        advice = "check the connection and the free disk space, or set HF_ENDPOINT to a mirror"
        raise SetupError(f"could not fetch {repo} from Hugging Face ({cause}): {advice}") from failure
