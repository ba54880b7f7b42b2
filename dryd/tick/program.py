"""What a run executes: a recipe, or the autotune experiment."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from dryd.api import Estimate, Json, Outcome, Problem, Sample
from dryd.safety.supervisor import Demand


class ProgramFault(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class Program(ABC):
    """Does no I/O. The attributes tell how things stand after the latest tick."""

    resumable = False

    def __init__(self) -> None:
        self.step = 0
        self.tracking = False
        self.loaded_s: float | None = None
        self.mass_g: float | None = None
        self.estimate: Estimate | None = None
        self.wants_weighing_pause = False
        self.alarms: tuple[Problem, ...] = ()
        self.ended: tuple[Outcome, str] | None = None
        self.news: list[tuple[str, str]] = []  # kind and text of events; the run empties it

    @abstractmethod
    def tick(
        self, time_s: float, sample: Sample, temperature_c: float | None, learn: bool
    ) -> Demand:
        """`time_s` is run time, and `learn` the supervisor's word on the period just past."""

    @abstractmethod
    def status(self) -> dict[str, Json]:
        """At least `state`, `step_count`, `step_kind`, `step_label`, `time_left_s` and
        `longest_left_s`."""

    @abstractmethod
    def job(self) -> Callable[[], Any] | None:
        """Slow work that is due, for a child process. Not called again until it has ended."""

    @abstractmethod
    def job_ended(self, result: Any, error: BaseException | None) -> None: ...

    def outcome_if_stopped(self) -> tuple[Outcome, str]:
        return Outcome.STOPPED, "the operator stopped it"

    def diagnostics(self) -> Mapping[str, float]:
        return {}

    def result(self) -> dict[str, Json]:
        """What it found, if anything, beside the run's totals."""
        return {}

    def save(self) -> Json:
        return None
