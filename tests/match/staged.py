"""A watcher whose stages only count, and a worker that needs no process."""

import os
import pickle
from dataclasses import dataclass

import numpy as np

from referee.games import game_named
from referee.match.worker import Worker, _Service
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.life_cycle import StagedWatcher
from referee.vision.lookout import Look
from referee.vision.watcher import Region

FPS = 25
STATE = game_named("kiwis").rules(Setup("kiwis"))


def film(count):
    return [Frame(np.zeros((8, 8, 3), np.uint8), index, index / FPS) for index in range(count)]


@dataclass(frozen=True)
class CloseUp:
    index: int
    lessons: list


@dataclass(frozen=True)
class Findings:
    so_far: tuple
    has_new_lessons: bool
    colors: tuple
    read = unexplained = frozenset()
    shows_pieces, notes = False, ()


class Reader:
    def __init__(self):
        self.so_far, self.lessons = (), None

    def read(self, close_up, colors):
        if close_up.index < 0:
            os.write(1, b"A library complains.\n")
            raise ValueError("no such frame")
        self.so_far, before, self.lessons = (*self.so_far, close_up.index), self.lessons, close_up.lessons
        return Findings(self.so_far, before is not self.lessons, colors)


class Stages:
    """The glancer and the report. `on_glance` is called with each frame."""

    is_clear = False

    def __init__(self, to_read, on_glance):
        self.to_read, self.on_glance, self.lessons, self.reported = to_read, on_glance, [], []

    def new_round(self):
        self.glanced = 0

    def see(self, frame):
        self.on_glance(frame)
        self.glanced += 1
        close_up = CloseUp(frame.index, self.lessons) if frame.index in self.to_read else None
        return Look(Region(0, 0, self.glanced, 1), {0}, close_up=close_up)

    def report(self, seen, unread, believed, trace):
        self.reported.append((seen.time, seen.look.area, seen.findings))
        return []


def watcher_of(to_read, on_glance=lambda frame: None):
    """With the list of all that its report is told."""
    stages = Stages(to_read, on_glance)
    watcher = StagedWatcher(stages, Reader(), stages)
    watcher._glancer = stages
    return watcher, stages.reported


class WorkerHere(Worker):
    """`cost` gives the CPU seconds of reading a frame."""

    def __init__(self, cost=lambda index: 0.0):
        super().__init__()
        self.service, self.cost = _Service(), cost

    def ask(self, request):
        method, *arguments = pickle.loads(request)
        answer = getattr(self.service, method)(*arguments)
        self.cpu_seconds += self.cost(answer.so_far[-1]) if method == "read" else 0
        return answer
