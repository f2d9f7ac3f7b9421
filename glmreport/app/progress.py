"""All that the worker has reported so far, as the screens show it."""

from dataclasses import dataclass, field, replace

from glmreport.app.columns import Columns
from glmreport.app.messages import Problem
from glmreport.app.reports import File, Finished, Manuscript, Page, Read, Report, Stage


@dataclass(frozen=True)
class Progress:
    job: int = 0
    file: File = field(default_factory=File)
    columns: Columns | None = None
    #: The latest page of each tab, with the job that made it. An earlier job's is shown dimmed.
    pages: dict[str, tuple[int, Page]] = field(default_factory=dict)
    #: For each tab, the last HTML of each block, which holds its place until the next is drawn.
    drawn: dict[str, tuple[str | None, ...]] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    manuscript: str | None = None
    stage: Stage | None = None

    def begun(self, job: int) -> "Progress":
        return replace(self, job=job, problems=(), manuscript=None, stage=Stage("Updating"))

    def after(self, job: int, report: Report) -> "Progress":
        if job != self.job:
            return self
        match report:
            case File():
                return replace(self, file=report)
            case Read(columns):
                return replace(self, columns=columns)
            case Stage():
                return replace(self, stage=report)
            case Manuscript(text):
                return replace(self, manuscript=text)
            case Problem() if report not in self.problems:
                return replace(self, problems=(*self.problems, report))
            case Page(tab, blocks):
                earlier = self.drawn.get(tab, ())
                earlier = earlier if len(earlier) == len(blocks) else blocks
                drawn = tuple(new or old for new, old in zip(blocks, earlier, strict=True))
                pages = self.pages | {tab: (job, report)}
                stage = Stage("Computing the final intervals")
                return replace(self, pages=pages, drawn=self.drawn | {tab: drawn}, stage=stage)
            case Finished():
                pages = {tab: own for tab, own in self.pages.items() if own[0] == job}
                return replace(self, pages=pages, stage=None)
        return self
