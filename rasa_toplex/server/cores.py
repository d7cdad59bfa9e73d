"""How many cores this process may keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """What `taskset` or a cpuset leaves, within the quota of `docker --cpus` or a pod's limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = (_quota(group) for group in _control_groups(root))
    return min([cores or 1, *(math.ceil(quota) for quota in quotas if quota > 0)])


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's CPU cgroup and its ancestors, whose quotas all apply."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):  # version 2, or version 1
            path = Path(group.lstrip("/"))
            yield from (
                root / "sys/fs/cgroup" / controllers / each for each in (path, *path.parents)
            )


def _quota(group: Path) -> float:
    """In cores. Not positive where the group sets none."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # the other version's files, or "max"
            quota, period = " ".join((group / name).read_text() for name in names).split()
            return int(quota) / int(period)
    return 0
