"""Keeping one judge, with its rows, on every worker of a dask cluster.

Scattered data would not do: dask drops idle replicas and sends them again, and loses the data with its last holder.
The scheduler keeps a worker plugin, and hands it once to each worker, also to one that joins or restarts later.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, Future, Scheduler, SchedulerPlugin, WorkerPlugin, get_worker

from memetic.problem.judge import Judge


def store(client: Client, judge: Judge) -> tuple[Callable[[], Judge], Future]:
    """Returns a function that gives the judge on any worker, and a future that keeps it there while it is held."""
    name = f"memetic-{uuid4().hex}"
    lease = client.submit(bool, key=name)
    client.register_plugin(_Eviction(name), name=name)
    client.register_plugin(_Holder(judge), name=name)
    return partial(_collect, name), lease


def _collect(name: str) -> Judge:
    holder = get_worker().plugins[name]
    assert isinstance(holder, _Holder)
    return holder.judge


class _Holder(WorkerPlugin):
    def __init__(self, judge: Judge) -> None:
        self.judge = judge


class _Eviction(SchedulerPlugin):
    """Removes the judge once its lease is forgotten, which also happens when the client is killed."""

    def __init__(self, name: str) -> None:
        self.name = name

    async def start(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def transition(self, key: Any, start: str, finish: str, *args: Any, **kwargs: Any) -> None:
        if key == self.name and finish == "forgotten":
            self._removal = asyncio.create_task(self._remove())

    async def _remove(self) -> None:
        self._scheduler.remove_plugin(self.name)
        await self._scheduler.unregister_worker_plugin(None, self.name)
