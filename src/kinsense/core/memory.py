"""The memory available to this process, within a container's or a batch job's limit."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUP_MEMBERSHIP_FILE = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
# By controller name, which is empty in cgroup v2: the limit's file and the usage's statistic.
_CGROUP_FIELDS = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def get_available_memory() -> int:
    """Return the number of bytes that this process and its children can still allocate."""
    import psutil

    # psutil reports the host's memory, and ignores the cgroup limits of Docker and SLURM.
    return min([int(psutil.virtual_memory().available), *_read_cgroup_headrooms()])


def _read_cgroup_headrooms() -> Iterator[int]:
    """Yield the limit minus the usage, for each limited cgroup that contains this process."""
    lines = _CGROUP_MEMBERSHIP_FILE.read_text() if _CGROUP_MEMBERSHIP_FILE.exists() else ""
    for _, controller, name in (line.split(":", 2) for line in lines.splitlines()):
        if controller not in _CGROUP_FIELDS:
            continue
        limit_filename, usage_field = _CGROUP_FIELDS[controller]
        group = Path(name.lstrip("/"))
        for directory in (_CGROUP_ROOT / controller / path for path in (group, *group.parents)):
            with suppress(OSError, ValueError, KeyError):  # An unlimited group has "max".
                limit = int((directory / limit_filename).read_text())
                fields = (directory / "memory.stat").read_text().split()
                yield limit - int(dict(zip(fields[::2], fields[1::2], strict=True))[usage_field])
