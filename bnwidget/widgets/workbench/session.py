"""What a workbench holds and does, apart from how it is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import RLock
from typing import Any

from bnwidget.errors import BNWidgetError, SettingError
from bnwidget.evaluate.comparison import Comparison
from bnwidget.learn.history import Iteration
from bnwidget.learn.knowledge import Knowledge
from bnwidget.learn.learner import Learner
from bnwidget.network.graph import Arc
from bnwidget.plan import rules
from bnwidget.plan.choices import carried_over
from bnwidget.plan.plan import Plan
from bnwidget.plan.table import Table
from bnwidget.views.draw.arcs import Marks
from bnwidget.views.draw.labels import counted
from bnwidget.views.draw.layout import Layout, label_boxes, lay_out
from bnwidget.views.draw.svg import ArcMark
from bnwidget.views.gaps import selections_of
from bnwidget.views.results import Fit
from bnwidget.widgets.workbench.job import Job
from bnwidget.widgets.workbench.questions import Question
from bnwidget.widgets.workbench.scene import result_marks
from bnwidget.widgets.workbench.views import View, comparison_view, fit_views

_FRAME = (860, 480)
_MOST_UNDONE = 100
_JUST_ADDED = ArcMark(tone="added", note="just added")


@dataclass(frozen=True)
class Outcome:
    """A fit, the plan that made it, and the code that makes it again."""

    plan: Plan
    fit: Fit
    code: str


def error_text(error: Exception) -> str:
    return str(error) if isinstance(error, BNWidgetError) else f"{type(error).__name__}: {error}"


class Session:
    """Calls `changed()` after each change, with `lock` held, from either thread.

    `activity` says what runs in the background, and is empty when nothing does. `live` holds the
    arcs of a fit that is under way. `earlier` holds the plans that `undo` goes back through.
    `questions` has each tab's last one. Every new fit is asked them again, for its `answers`.
    """

    def __init__(self, plan: Plan | None, changed: Callable[[], None]) -> None:
        self.lock, self._changed = RLock(), changed
        self._job: Job | None = None
        self.plan = plan
        self.earlier: list[Plan] = []
        self._forget_results()

    def _forget_results(self) -> None:
        self.outcome: Outcome | None = None
        self._compared: tuple[Plan, Comparison, View] | None = None
        self._views: dict[str, View] = {}
        self.questions: dict[str, Question] = {}
        self.answers: dict[str, dict[str, Any]] = {}
        self.layout: Layout | None = None
        self.live: Marks | None = None
        self.activity = self.error = self.notice = ""

    @property
    def ready(self) -> Plan:
        if self.plan is None:
            raise SettingError("the workbench has no table yet: upload one, or choose an example")
        return self.plan

    @property
    def code(self) -> str:
        """That of the fit and its answers, or of the first fit to come."""
        if self.outcome is None:
            return self.ready.code()
        asked = [answer["code"] for answer in self.answers.values() if "code" in answer]
        return "\n".join([self.outcome.code, *asked])

    @property
    def comparison(self) -> Comparison | None:
        """The comparison under the present plan, if one was made."""
        return self._compared[1] if self._compared and self._compared[0] == self.plan else None

    @property
    def views(self) -> dict[str, View]:
        compared = {"compare": self._compared[2]} if self._compared and self.comparison else {}
        return self._views | compared

    def open(self, table: Table) -> None:
        """Go on with another table, and with the choices that fit it."""
        self.revise(*(carried_over(self.plan, table) if self.plan else (Plan(table), "")))

    def revise(self, plan: Plan, notice: str = "") -> None:
        """Take another plan, unless a fit would refuse its columns or rules."""
        rules.check(plan.active_knowledge, plan.table.preparation.variables)
        self._take(plan, [*self.earlier, self.plan][-_MOST_UNDONE:] if self.plan else [], notice)

    def edit(self, knowledge: Knowledge) -> None:
        """Change the rules, and learn again."""
        self.revise(replace(self.ready, knowledge=knowledge))
        self.learn(keep_layout=True)

    def edit_arcs(self, **edits: Sequence[Arc]) -> None:
        """As `rules.edited` does."""
        plan = self.ready
        rules.check(rules.edited(plan.active_knowledge, **edits), plan.table.preparation.variables)
        self.edit(rules.edited(plan.knowledge, **edits))

    def undo(self) -> None:
        if not self.earlier:
            raise SettingError("there is no change to undo")
        undone, plan = self.ready, self.earlier[-1]
        self._take(plan, self.earlier[:-1], "")
        if plan.table is undone.table and plan.knowledge != undone.knowledge:
            self.learn(keep_layout=True)

    def _take(self, plan: Plan, earlier: list[Plan], notice: str) -> None:
        with self.lock:
            if self.plan and plan.table.df is not self.plan.table.df:
                self._drop()
                self._forget_results()
            self._set(plan=plan, earlier=earlier, notice=notice)

    def learn(self, keep_layout: bool = False) -> None:
        """After one arc's edit the nodes stay in place, so that its effect is plain to see."""
        self._start("Learning…", partial(self._learn, self.ready, keep_layout))

    def compare(self) -> None:
        self._start("Comparing…", partial(self._compare, self.ready))

    def ask(self, tab: str, form: Mapping[str, Any]) -> None:
        with self.lock:
            if self.activity:
                raise SettingError("the workbench is busy; ask again when it has finished")
            fit = self.outcome and self.outcome.fit
            if not isinstance(fit, Learner):
                raise SettingError("a question needs a learned network, with no time column")
            question = Question.of(tab, form, fit)
            self.questions = self.questions | {tab: question}
            self._start("Answering…", partial(self._answer, fit, [question]))

    def stop(self) -> None:
        with self.lock:
            if self._job and self.activity:
                self._job.stopped = True
                self._set(activity="Stopping…")

    def wait(self) -> None:
        while job := self._job:
            job.wait()
            if job is self._job:
                if job.error and not job.dropped:
                    raise job.error
                return

    def close(self) -> None:
        with self.lock:
            self._drop()
        self.wait()

    def _drop(self) -> None:
        if self._job:
            self._job.drop()

    def _set(self, job: Job | None = None, **values: Any) -> None:
        with self.lock:
            if not (job and job.dropped):
                vars(self).update(values)
                self._changed()

    def _start(self, activity: str, work: Callable[[Job], None]) -> None:
        with self.lock:
            self._drop()
            self._set(activity=activity, error="", live=None)
            self._job = Job(partial(self._reporting, work), after=self._job)

    def _reporting(self, work: Callable[[Job], None], job: Job) -> None:
        try:
            work(job)
        except KeyboardInterrupt:  # How a comparison ends when it is stopped.
            pass
        except Exception as error:
            job.error = error
            self._set(job, error=f"Learning failed: {error_text(error)}")
        self._set(job, activity="", live=None)

    def _learn(self, plan: Plan, keep_layout: bool, job: Job) -> None:
        nodes = label_boxes(plan.table.preparation.variables)
        layout = (
            self.layout if self.layout and list(self.layout.boxes) == plan.table.nodes else None
        )
        keep_layout = keep_layout and layout is not None
        stop, before = None, set[Arc]()

        def on_step(step: Any) -> bool:
            nonlocal layout, stop, before
            if job.stopped:
                stop = step.number
                return True
            if isinstance(step, Iteration):
                layout = layout or lay_out(nodes, step.arcs, _FRAME)
                live = [ArcMark(*arc, "line" if arc in before else "added") for arc in step.arcs]
                before = set(step.arcs)
                text = f"Learning: iteration {step.number}, {counted(len(live), 'arc')}"
                self._set(job, layout=layout, live=Marks(live, [_JUST_ADDED]), activity=text)
            else:
                self._set(job, activity=f"Learning: {step.description}")
            return False

        fit = plan.fit(on_step)
        if not job.dropped:
            # Here, and not when the result is first drawn, which holds the lock.
            self._set(job, activity="Resampling the links…")
            result_marks(fit)
            if isinstance(fit, Learner):
                selections_of(fit)
        self._set(
            job, outcome=Outcome(plan, fit, plan.code(stop)), _views={}, answers={}, live=None
        )
        if not (keep_layout or job.dropped):
            arcs = [(mark.source, mark.target) for mark in result_marks(fit).arcs]
            self._set(job, layout=lay_out(nodes, arcs, _FRAME))
        if not job.dropped:
            self._set(job, _views=fit_views(fit))
        if isinstance(fit, Learner):
            self._answer(fit, list(self.questions.values()), job)

    def _answer(self, fit: Learner, questions: Sequence[Question], job: Job) -> None:
        for question in questions:
            if job.stopped:
                return
            self._set(job, activity="Answering…")
            try:
                answer = question.answered(fit)
            except Exception as error:  # It belongs in the question's tab, and spoils no fit.
                answer = {"error": f"No answer: {error_text(error)}"}
            self._set(job, answers=self.answers | {question.tab: answer})

    def _compare(self, plan: Plan, job: Job) -> None:
        fits = 0

        def on_step(step: Iteration) -> bool:
            nonlocal fits
            fits += step.number == 0
            if not job.stopped:
                self._set(job, activity=f"Comparing: fit {fits}, iteration {step.number}")
            return job.stopped

        comparison = plan.compare(on_step)
        self._set(job, _compared=(plan, comparison, comparison_view(comparison)))
