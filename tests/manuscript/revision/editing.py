"""A quick stand-in for a render, and a co-author who edits its Word file."""

import copy
import os
import random
import re
import shutil
from functools import cache
from pathlib import Path

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from glmreport.manuscript.quarto import find_quarto
from glmreport.manuscript.revision.history import stamp
from glmreport.manuscript.revision.source import read_passages
from tests.manuscript.documents import run

PAPER = Path(__file__).parent / "paper"
AUTHOR = "Second Author"
_VALUES = {"`{python} n`": "120", "`{python} share`": "41.5%"}


@cache
def _pandoc():
    quarto = find_quarto()
    own = quarto.variables.get("QUARTO_PANDOC") or os.environ.get("QUARTO_PANDOC")
    return [own] if own else [quarto.program, "pandoc"]


def typeset(folder: Path) -> Path:
    """The paper's Word file and its record, from Pandoc alone with the code's values pasted in."""
    source, output = folder / "manuscript.qmd", folder / "_output"
    text = source.read_text(encoding="utf-8-sig")
    text = re.sub(
        r"(?ms)^```\{python\}.*?^```", lambda c: "".join(re.findall(r'print\("(.*)"', c[0])), text
    )
    text = re.sub(r"(?m)^#### (.*)\n\n", r"**\1.** ", re.sub(r"author:\n.*\n.*\n", "", text))
    for code, value in _VALUES.items():
        text = text.replace(code, value)
    output.mkdir(exist_ok=True)
    file = output / "manuscript.docx"
    run(*_pandoc(), "--citeproc", "-o", file, input=text, cwd=folder, encoding="utf-8")
    stamp(file, source, read_passages(source)).save(output)
    return file


def saved_by_libreoffice(files: list[Path], folder: Path) -> list[Path]:
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ("--headless", "--convert-to", "docx:MS Word 2007 XML", "--outdir", folder)
    run(shutil.which("soffice"), profile, *convert, *files)
    return [folder / file.name for file in files]


def _runs(paragraph):
    return paragraph.xpath(".//w:r[w:t][not(ancestor::w:del)]")


def _text(paragraph):
    return "".join(run.text for run in _runs(paragraph))


def reading(file: Path) -> list[str]:
    """The paragraphs with changes accepted, by another reader than the one under test."""
    texts, carried = [], ""
    for paragraph in docx.Document(file).element.body.iter(qn("w:p")):
        carried += _text(paragraph)
        if not paragraph.xpath("w:pPr/w:rPr/w:del"):
            texts.append(" ".join(carried.translate(str.maketrans("‘’“”", "''\"\"")).split()))
            carried = ""
    return [text for text in texts if text]


class Editor:
    def __init__(self, file: Path, tracked: bool = True, author: str = AUTHOR):
        self.document, self.tracked, self.author = docx.Document(file), tracked, author
        self.document.core_properties.last_modified_by = author
        self.numbers = iter(range(9000, 99000))

    def save(self, file: Path) -> Path:
        self.document.save(file)
        return file

    def find(self, words):
        """The paragraph that has these words, and where they start and end."""
        texts = (
            (p, _text(p).replace("\u00a0", " ")) for p in self.document.element.iter(qn("w:p"))
        )
        paragraph, text = next((p, text) for p, text in texts if words in text)
        return paragraph, text.index(words), text.index(words) + len(words)

    def replace(self, old, new, after="", **font):
        """Type `new` over `old`, which follows the words `after`."""
        paragraph, start, end = self.find(after + old)
        start += len(after)
        runs = self._between(paragraph, start, end)
        beside = (runs or self._between(paragraph, 0, start))[-1]
        if new:
            typed = copy.deepcopy(beside)
            typed.text = new
            for name, value in font.items():
                setattr(Run(typed, None).font, name, value)
            anchor = beside.getparent() if beside.getparent().tag == qn("w:ins") else beside
            anchor.addnext(typed)
            self._track(typed, "w:ins")
        for each in runs:
            self._delete(each)
        return self

    def format(self, words, **font):
        for each in self._between(*self.find(words)):
            for name, value in font.items():
                setattr(Run(each, None).font, name, value)
        return self

    def add(self, after, text, style="Body Text"):
        new = self.document.add_paragraph(text, style)._p
        self.find(after)[0].addnext(new)
        self._track(new.r_lst[0], "w:ins")
        self._mark(new, "w:ins")
        return self

    def remove(self, words):
        paragraph = self.find(words)[0]
        for each in _runs(paragraph):
            self._delete(each)
        self._mark(paragraph, "w:del") if self.tracked else paragraph.getparent().remove(paragraph)
        return self

    def move(self, words, after):
        self.find(after)[0].addnext(self.find(words)[0])
        return self

    def split(self, before):
        paragraph, start, _ = self.find(before)
        first = OxmlElement("w:p")
        first.append(copy.deepcopy(paragraph.get_or_add_pPr()))
        first.extend(self._between(paragraph, 0, start))
        paragraph.addprevious(first)
        self._mark(first, "w:ins")
        return self

    def join(self, words):
        paragraph = self.find(words)[0]
        Paragraph(paragraph, None).add_run(" ")
        if self.tracked:
            self._mark(paragraph, "w:del")
        else:
            following = next(paragraph.itersiblings(qn("w:p")))
            paragraph.extend(following.xpath("*[not(self::w:pPr)]"))
            following.getparent().remove(following)
        return self

    def comment(self, words, text):
        runs = [Run(each, self.document) for each in self._between(*self.find(words))]
        self.document.add_comment(runs, text, self.author)
        return self

    def fragment(self, rng: random.Random):
        """Divide runs within words, as Word's spelling checker and revision numbers do."""
        for paragraph in self.document.element.iter(qn("w:p")):
            for _ in range(3):
                self._cut(paragraph, rng.randrange(len(_text(paragraph)) + 1))
        return self

    def _cut(self, paragraph, place):
        for each in _runs(paragraph):
            if 0 < place < len(each.text):
                rest = copy.deepcopy(each)
                each.text, rest.text = each.text[:place], each.text[place:]
                return each.addnext(rest)
            place -= len(each.text)

    def _between(self, paragraph, start, end):
        self._cut(paragraph, start)
        self._cut(paragraph, end)
        found, place = [], 0
        for each in _runs(paragraph):
            found += [each] * (start <= place < end)
            place += len(each.text)
        return found

    def change(self, tag):
        return OxmlElement(tag, {qn("w:id"): str(next(self.numbers)), qn("w:author"): self.author})

    def _track(self, run, tag):
        if self.tracked:
            run.addprevious(change := self.change(tag))
            change.append(run)

    def _delete(self, run):
        self._track(run, "w:del") if self.tracked else run.getparent().remove(run)
        for text in run.findall(qn("w:t")):
            text.tag = qn("w:delText")

    def _mark(self, paragraph, tag):
        if self.tracked:
            paragraph.get_or_add_pPr().append(properties := OxmlElement("w:rPr"))
            properties.append(self.change(tag))
