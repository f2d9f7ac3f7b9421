"""Who does the slow parts of a render: the scripts, the code, and the calls of Quarto."""

from collections.abc import Generator, Sequence
from pathlib import Path

from glmreport.manuscript.quarto import Quarto
from glmreport.manuscript.rendering.document import Document, Results
from glmreport.manuscript.rendering.job import Format, Job, Typeset
from glmreport.manuscript.rendering.kernel import Kernel
from glmreport.manuscript.rendering.scripts import run_scripts


class Runner:
    """Does each of them anew. Under --watch, `WarmRunner` takes its place."""

    def scripts(self, quarto: Quarto, stage: str, files: list[Path], finished: Path) -> None:
        run_scripts(quarto, stage, files, finished)

    def run(
        self, files: Sequence[Path], target: str, private: Path, submission: bool
    ) -> Generator[tuple[Document, Results], None, None]:
        """Each document with its results, as soon as it has them."""
        with Kernel(private, files[0].parent, submission) as kernel:
            for document in [Document.read(file, target) for file in files]:
                yield document, kernel.run(document)

    def typeset(self, job: Job, format: Format, elsewhere: dict[str, str]) -> Typeset:
        return job.run(format, elsewhere)
