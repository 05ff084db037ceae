"""Default `label` and `tag` beside release 0.1.0, which is read from the git history."""

import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Context, Measurement, Run
from benchmarks.tag import write_news_sample

OPT_IN = True
RELEASE_COMMIT = "7c1ab0b"
WORD = "bridge"
ARTICLE_REPETITIONS = 6  # Only sense vectors are cached, so repeated text costs as new text does.
_RELEASE_SCRIPT = "from kinsense.app.cli import main; main()"


def run(context: Context) -> Iterator[Measurement]:
    site_directory = _extract_release(context.scratch_directory / "release")

    def time_release(*arguments: object, cache: Path | None = None) -> Run:
        command = [sys.executable, "-P", "-c", _RELEASE_SCRIPT, *arguments]
        return context.measure(command, cache=cache, env={"PYTHONPATH": str(site_directory)})

    def compare(name: str, target: float, caches: list[Path], *arguments: object) -> Measurement:
        result = context.time_kinsense(*arguments, cache=caches[0])
        baseline = time_release(*arguments, cache=caches[1])
        return Measurement(name, result, baseline=baseline, baseline_name="0.1.0", target=target)

    caches = [context.create_cache_directory() for _ in range(2)]
    article = write_news_sample(context, "article.txt", 40, 1)
    yield compare(
        "`tag`, a first article, empty cache", 5, caches, "tag", article, "--json", "--jobs", 1
    )
    long_text = context.scratch_directory / "long.txt"
    long_text.write_bytes(b"\n\n".join([article.read_bytes()] * ARTICLE_REPETITIONS))
    yield compare("`tag`, a long text, warm", 2, caches, "tag", long_text, "--json", "--jobs", 1)

    # Both versions read an index of format 1.
    corpus = sorted((context.shared_directory / "data/corpora").glob("*/part-0.*"))
    time_release("index", *corpus, "--index", "index")
    result, baseline = (
        time(
            "label", WORD, "--index", "index", "--out", out, cache=context.create_cache_directory()
        )
        for time, out in ((context.time_kinsense, "new.jsonl"), (time_release, "old.jsonl"))
    )
    counts = [
        (context.scratch_directory / f"{n}.jsonl").read_text().count("\n") for n in ("new", "old")
    ]
    note = f"{counts[0]:,} rows against {counts[1]:,}"
    yield Measurement(
        "`label`, one word, empty cache",
        result,
        baseline=baseline,
        baseline_name="0.1.0",
        target=4,
        note=note,
    )


def _extract_release(site_directory: Path) -> Path:
    """The release's top-level directories are the subpackages of `kinsense`."""
    command = ["git", "-C", Path(__file__).parents[1], "archive", RELEASE_COMMIT]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as git,
        tarfile.open(fileobj=git.stdout, mode="r|") as archive,
    ):
        archive.extractall(site_directory / "kinsense", filter="data")
    (site_directory / "kinsense/__init__.py").touch()
    return site_directory
