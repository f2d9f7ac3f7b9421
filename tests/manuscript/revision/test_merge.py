import random
import re
import shutil
import zipfile

import pytest

from glmreport.cli import main
from glmreport.errors import RenderError
from glmreport.manuscript.cells import INLINE, read_cells
from glmreport.manuscript.render import render
from glmreport.manuscript.revision.history import stamp
from glmreport.manuscript.revision.merge import merge
from glmreport.manuscript.revision.package import pack, unpack
from glmreport.manuscript.revision.source import read_passages
from tests.manuscript.documents import snapshot, write
from tests.manuscript.revision.editing import (
    AUTHOR,
    PAPER,
    Editor,
    reading,
    saved_by_libreoffice,
    typeset,
)

SOURCE = (PAPER / "manuscript.qmd").read_text(encoding="utf-8")
WORD = "_output/manuscript.docx"
CODE = [
    "`{python} open('ran', 'w')`",
    "```{python}",
    "::: {.hidden}",
    "--- a: b ...",
    "<script>x</script> --> <!--",
    r"\input{x} $a$ @key [a](b) ![c](d) ^[e] *f* _g_ ~h~ &amp; #i | j",
]
SHORTCODE = "{{< env HOME >}}"
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


@pytest.fixture(scope="module")
def typeset_once(tmp_path_factory):
    folder = shutil.copytree(PAPER, tmp_path_factory.mktemp("merge") / "paper")
    typeset(folder)
    return folder


@pytest.fixture
def paper(typeset_once, tmp_path):
    return shutil.copytree(typeset_once, tmp_path / "paper")


@pytest.fixture(params=[True, False], ids=["tracked", "untracked"])
def editor(request, paper):
    return Editor(paper / WORD, tracked=request.param).fragment(random.Random(1))


def merged(paper, editor):
    return merge(paper, editor.save(paper.parent / "edited.docx"))


def source(paper):
    return (paper / "manuscript.qmd").read_text(encoding="utf-8")


def rewrite(paper, old, new):
    assert old in source(paper)
    (paper / "manuscript.qmd").write_text(source(paper).replace(old, new), encoding="utf-8")


def test_an_unedited_file_changes_nothing(paper, editor):
    rewrite(paper, "often regret", "may regret")
    before = snapshot(paper)
    assert merged(paper, editor).summary == "There is nothing new to merge."
    assert snapshot(paper) == before


EDITS = {
    "word": (lambda e: e.replace("often", "always"), "often", "always"),
    "over a line's end": (
        lambda e: e.replace("an examination", "a test"),
        "an\nexamination",
        "a test",
    ),
    "in italics": (lambda e: e.replace("skip", "lose"), "*skip", "*lose"),
    "out of italics": (lambda e: e.replace("who skip ", ""), "who *skip ", "*"),
    "underscores": (lambda e: e.replace("small", "tiny"), "_small_", "_tiny_"),
    "link": (lambda e: e.replace("this page", "that site"), "this page]", "that site]"),
    "before a value": (
        lambda e: e.replace("", "all ", "recruited "),
        "recruited ",
        "recruited all ",
    ),
    "after a value": (
        lambda e: e.replace("students, of", "adults, of"),
        "` students, of",
        "` adults, of",
    ),
    "new italics": (lambda e: e.format("steady", italic=True), "steady", "*steady*"),
    "no bold": (lambda e: e.format("easy to fit", bold=False), "**easy to fit**", "easy to fit"),
    "typed bold": (lambda e: e.replace("steady", "even", bold=True), "steady", "**even**"),
    "raised star": (
        lambda e: e.replace("", "*", "steady", superscript=True),
        "steady",
        r"steady^\*^",
    ),
    "heading": (lambda e: e.replace("Method", "Methods"), "# Method ", "# Methods "),
    "run-in heading": (lambda e: e.replace("Materials", "Stimuli"), "Materials", "Stimuli"),
    "title": (
        lambda e: e.replace("in Students", "at Night: A Test"),
        "Sleep and Recall in Students",
        '"Sleep and Recall at Night: A Test"',
    ),
    "abstract": (lambda e: e.replace("Longer", "Quieter"), "Longer", "Quieter"),
    "item": (lambda e: e.replace("season", "month"), "season", "month"),
    "quotation": (lambda e: e.replace("chief", "first"), "chief", "first"),
    "whole citation": (
        lambda e: e.replace("(Nelder and Wedderburn 1972) ", ""),
        "[@nelder1972] ",
        "",
    ),
    "new paragraph": (
        lambda e: e.add("Our design", "1. More."),
        "memory.\n",
        "memory.\n\n1\\. More.\n",
    ),
    "new heading": (
        lambda e: e.add("Our design", "Next Steps", "Heading 2"),
        "memory.\n",
        "memory.\n\n## Next Steps\n",
    ),
    "in the abstract": (
        lambda e: e.add("We asked", "Naps were not studied.", "Abstract"),
        "better scores.\n",
        "better scores.\n\n  Naps were not studied.\n",
    ),
    "no paragraph": (
        lambda e: e.remove("Our design"),
        "Our design cannot show that sleep causes better memory.\n\n",
        "",
    ),
    "no item": (lambda e: e.remove("Phones"), "- Phones stayed outside in a locked box.\n", ""),
    "split": (lambda e: e.split("Count models"), "it. Count", "it.\n\nCount"),
    "join": (lambda e: e.join("Our design"), "memory.\n\nFuture", "memory. Future"),
}


@pytest.mark.parametrize(("edit", "old", "new"), EDITS.values(), ids=EDITS)
def test_an_edit_changes_only_its_own_words(paper, editor, edit, old, new):
    result = merged(paper, edit(editor))
    assert result.unmerged == []
    assert source(paper) == SOURCE.replace(old, new) != SOURCE
    assert (paper / "manuscript.qmd.bak").read_text(encoding="utf-8") == SOURCE
    merged(paper, editor)
    assert source(paper) == SOURCE.replace(old, new)


LISTED = {
    "value": (lambda e: e.replace("120", "130", "recruited "), "130", "computed"),
    "sign": (lambda e: e.replace("", "-", "of whom "), "-41.5", "computed"),
    "digit": (lambda e: e.replace("", "0", "recruited 120"), "1200", "computed"),
    "sentence with a value": (lambda e: e.remove("We recruited"), "(nothing)", "computed"),
    "part of a citation": (lambda e: e.replace("1972", "1973"), "1973", "citation"),
    "shortcode": (lambda e: e.replace("Longer", SHORTCODE), SHORTCODE, "other than text"),
    "new shortcode": (lambda e: e.add("Future", SHORTCODE), SHORTCODE, "other than text"),
    "raised markup": (lambda e: e.replace("often", "<b>", superscript=True), "<b>", "other than"),
    "lowered code": (lambda e: e.replace("often", "`x`", subscript=True), "`x`", "other than"),
    "across a link": (lambda e: e.format("summarized on this", italic=True), "this", "other than"),
    "generated": (lambda e: e.replace("rose", "soared"), "soared", "generated"),
    "table": (lambda e: e.replace("17.2", "17.3"), "Short | 17.3", "table"),
    "reference": (lambda e: e.replace("Royal", "Regal"), "Regal", "reference list"),
}


@pytest.mark.parametrize(("edit", "now", "reason"), LISTED.values(), ids=LISTED)
def test_what_is_not_typed_text_is_listed_with_its_author(paper, editor, edit, now, reason):
    result = merged(paper, edit(editor))
    (listed,) = result.unmerged
    assert listed.author.startswith(AUTHOR) and now in listed.now and reason in listed.reason
    assert now in result.list_file.read_text(encoding="utf-8")
    assert source(paper) == SOURCE and not result.backups


def test_a_value_that_is_moved_does_not_become_text(paper, editor):
    editor.replace(", of whom 41.5% lived on campus", "")
    editor.replace("", " Some 41.5% were residents.", "session.")
    assert len(merged(paper, editor).unmerged) == 2
    assert source(paper) == SOURCE


def test_an_equation_that_another_program_lost_stays(paper, editor):
    paragraph = editor.find("general theory")[0]
    paragraph.remove(paragraph.xpath("m:oMath")[0])
    assert len(merged(paper, editor).unmerged) == 1
    assert source(paper) == SOURCE


def test_a_tracked_font_and_a_new_running_head_are_listed(paper):
    editor = Editor(paper / WORD).format("steady", underline=True)
    (run,) = editor.find("steady")[0].xpath("w:r[w:t='steady']")
    run.rPr.append(editor.change("w:rPrChange"))
    editor.document.sections[0].header.add_paragraph("SLEEP")
    assert [each.author.startswith(AUTHOR) for each in merged(paper, editor).unmerged] == [True] * 2
    assert source(paper) == SOURCE


def test_a_style_that_a_deleted_paragraph_left_behind_is_no_edit(paper):
    editor = Editor(paper / WORD).remove("Sleep that knits")
    editor.find("The word lists")[0].style = "BlockText"  # as LibreOffice saves it
    assert merged(paper, editor).unmerged == []


def test_a_moved_paragraph_keeps_its_code(paper, editor):
    assert merged(paper, editor.move("We recruited", after="Our design")).unmerged == []
    paragraph = re.search(r"We recruited.*\n.*\n\n", SOURCE)[0]
    assert source(paper) == SOURCE.replace(paragraph, "").replace("Future", paragraph + "Future")


def test_the_authors_own_edits_survive_and_a_clash_is_listed(paper, editor):
    rewrite(paper, "often regret", "soon regret")
    rewrite(paper, "was steady", "was smooth")
    rewrite(paper, "# Discussion\n", "# Discussion\n\nA new opening.\n")
    typeset(paper)
    own = source(paper)
    editor.replace("settle", "firm up").replace("steady", "even").replace("cannot", "does not")
    (listed,) = merged(paper, editor).unmerged
    assert source(paper) == own.replace("settle", "firm up").replace("cannot", "does not")
    assert "You have changed" in listed.reason and "was even" in listed.now


def test_a_rewording_is_merged_whole_or_listed_whole(paper, editor):
    editor.replace("Our design cannot show", "No design can show")
    editor.replace("The gain was steady", "We saw the gain grow")
    rewrite(paper, "was steady", "was smooth")
    (listed,) = merged(paper, editor).unmerged
    assert listed.now.startswith("We saw the gain grow across")
    assert source(paper) == SOURCE.replace("steady", "smooth").replace(
        "Our design cannot", "No design can"
    )
    assert merged(paper, editor).unmerged == [listed]


@pytest.mark.parametrize(
    "own", [("it. Count", "it.\n\nCount"), ("memory.\n\nFuture", "memory. Future")]
)
def test_edits_follow_paragraphs_that_the_author_has_divided_or_joined(paper, editor, own):
    rewrite(paper, *own)
    expected = source(paper)
    for edit in (("often", "always"), ("suit", "fit"), ("causes", "brings"), ("assign", "allot")):
        editor.replace(*edit)
        expected = expected.replace(*edit)
    assert merged(paper, editor).unmerged == []
    assert source(paper) == expected


def test_an_edit_does_not_pass_to_a_paragraph_that_reads_alike(paper, editor):
    first = "The gain was steady across the whole range of nights that we observed."
    rewrite(paper, first, f"{first.replace('steady', 'even')}\n\nIn Study 2 too, {first[:36]} lot.")
    before = source(paper)
    assert len(merged(paper, editor.replace("steady", "flat")).unmerged) == 1
    assert source(paper) == before


def test_the_authors_new_italics_stay_on_a_replaced_word(paper, editor):
    rewrite(paper, "was steady across", "*was steady across*")
    merged(paper, editor.replace("steady", "even"))
    assert "*was even across*" in source(paper)


def test_a_footnote_is_edited_where_it_is_defined(paper):
    parts = unpack((paper / WORD).read_bytes())
    parts["word/footnotes.xml"] = parts["word/footnotes.xml"].replace(b"also named", b"coined")
    (edited := paper.parent / "edited.docx").write_bytes(pack(parts))
    merge(paper, edited)
    assert source(paper) == SOURCE.replace("also named", "coined")


def test_a_supplement_is_told_from_its_manuscript(paper, editor):
    (paper / "manuscript.qmd").rename(supplement := paper / "supplement.qmd")
    (paper / "manuscript.qmd").write_text(SOURCE, encoding="utf-8")
    stamp(paper / WORD, supplement, read_passages(supplement)).save(paper / "_output")
    assert [*merged(paper, editor.replace("steady", "even")).backups] == [supplement]


def test_two_coauthors_edit_the_same_file(paper):
    first = Editor(paper / WORD).replace("often", "always").replace("steady", "even")
    second = Editor(paper / WORD, author="Third Author").replace("often", "always")
    second.replace("steady", "flat").replace("overnight", "in the dark")
    merged(paper, first)
    assert [listed.author for listed in merged(paper, second).unmerged] == ["Third Author"]
    expected = SOURCE.replace("often", "always").replace("steady", "even")
    assert source(paper) == expected.replace("overnight", "in the dark")
    assert (paper / "manuscript.qmd.bak").read_text(encoding="utf-8") == SOURCE


def test_comments_come_once_and_print_nothing(paper, editor):
    before = reading(paper / WORD)
    editor.comment("locked box", "Whose?").comment("2.31", "So large?").comment("We asked", "Cut.")
    assert merged(paper, editor.comment("Materials", " ".join([*CODE, SHORTCODE]))).comments == 4
    assert "recall task.\n\n> Sleep" in source(paper)
    assert f"<!-- {AUTHOR}, on “locked box”: Whose? -->" in source(paper)
    assert f"# Results\n\n<!-- {AUTHOR}, on “2.31”: So large? -->" in source(paper)
    assert INLINE.findall(source(paper)) == INLINE.findall(SOURCE) and "{{<" not in source(paper)
    assert merged(paper, editor).comments == 0
    assert reading(typeset(paper)) == before


def test_every_other_byte_stays(paper, editor):
    def windows(text):
        return b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode()

    (paper / "manuscript.qmd").write_bytes(windows(SOURCE))
    merged(paper, editor.replace("settle", "zur Ruhe kömmt").replace("longer", "years"))
    expected = SOURCE.replace("settle", "zur Ruhe kömmt").replace("longer", "years")
    assert (paper / "manuscript.qmd").read_bytes() == windows(expected)


def test_an_included_file_is_edited_where_it_is(paper, editor):
    start, rest = SOURCE.split("# Discussion")
    (paper / "_end.qmd").write_text("# Discussion" + rest, encoding="utf-8")
    (paper / "manuscript.qmd").write_text(start + "{{< include _end.qmd >}}\n", encoding="utf-8")
    result = merged(paper, editor.replace("cannot", "does not"))
    assert [backup.name for backup in result.backups.values()] == ["_end.qmd.bak"]
    assert "design does not show" in (paper / "_end.qmd").read_text(encoding="utf-8")


def test_without_a_record_untracked_edits_need_the_file_that_was_sent(paper, editor):
    sent = shutil.copy(paper / WORD, paper.parent / "sent.docx")
    shutil.rmtree(paper / "_output")
    rewrite(paper, "was steady", "was smooth")
    edited = editor.replace("often", "always").save(paper.parent / "edited.docx")
    if not editor.tracked:
        with pytest.raises(RenderError, match="--original SENT"):
            merge(paper, edited)
    merge(paper, edited, None if editor.tracked else sent)
    assert source(paper) == SOURCE.replace("often", "always").replace("steady", "smooth")


def test_a_foreign_or_damaged_file_is_refused(paper, tmp_path, capsys):
    other = shutil.copytree(PAPER, tmp_path / "other")
    rewrite(other, "Sleep and Recall in Students", "Another Paper Altogether")
    whole = (paper / WORD).read_bytes()
    (tmp_path / "cut.docx").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.docx").write_text("Dear colleague")
    with zipfile.ZipFile(tmp_path / "xml.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w:document")
    before = snapshot(paper)
    for file, message in [
        (typeset(other), "was not made from manuscript.qmd"),
        *((tmp_path / f"{name}.docx", "is damaged") for name in ("cut", "text", "xml")),
        (tmp_path / "none.docx", "There is no file"),
    ]:
        assert main(["merge", str(paper), str(file)]) == 1
        assert message in capsys.readouterr().err
    assert snapshot(paper) == before


def edit_at_random(file, seed):
    """Up to five edits, each in its own paragraph, and the text that each typed."""
    rng = random.Random(seed)
    editor = Editor(file, tracked=seed % 2).fragment(rng)
    typed = []
    paragraphs = [text for text in reading(file) if len(text.split()) > 5]
    for number, text in enumerate(rng.sample(paragraphs, rng.randint(1, 5))):
        words = text.split()
        start = rng.randrange(1, len(words))
        before = " ".join(words[max(start - 3, 0) : start])
        old = "".join(f" {word}" for word in words[start : start + rng.randint(0, 4)])
        new = f"new{number} " + rng.choice(["words", "p < .05", "50% & more", "naïve—yes", *CODE])
        action = rng.choice(["replace"] * 4 + ["delete", "add", "remove", "italic", "split"])
        try:
            if action == "replace":
                editor.replace(old, f" {new}", before)
            elif action == "delete":
                editor.replace(old, "", before)
            elif action == "add":
                editor.add(before + old, new)
            elif action == "remove":
                editor.remove(before + old)
            elif action == "italic":
                editor.format(before, italic=True)
            else:
                editor.split(" ".join(words[start:]))
        except StopIteration:  # the words have curly quotation marks, or span an equation
            continue
        typed += [f"new{number}"] * (action in ("replace", "add"))
    return editor, typed


def check_round_trip(paper, edited, typed, again=typeset):
    """The next render reads as the edited file does, but for paragraphs that were listed."""
    cells = [cell.code for cell in read_cells(paper / "manuscript.qmd")]
    inline = INLINE.findall(source(paper))
    result = merge(paper, edited)
    assert [cell.code for cell in read_cells(paper / "manuscript.qmd")] == cells
    assert INLINE.findall(source(paper)) == inline
    assert all(word in source(paper) + result.listing for word in typed)
    wanted, got = reading(edited), reading(again(paper))
    if not result.unmerged:
        assert got == wanted
    listed = [
        re.findall(r"\w+", piece)
        for each in result.unmerged
        for piece in f"{each.was} ¶ {each.now}".split("¶")
    ]
    for paragraph in set(wanted) ^ set(got):
        own = set(re.findall(r"\w+", paragraph))
        assert any(len(own & set(words)) >= 0.6 * len(set(words)) > 0 for words in listed), (
            paragraph
        )
    return result


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_random_edits_come_back_or_are_listed(paper, seed):
    editor, typed = edit_at_random(paper / WORD, seed)
    check_round_trip(paper, editor.save(paper.parent / "edited.docx"), typed)


def rendered(folder):
    render(folder, ["docx"])
    return folder / WORD


CITING = """Ratios mislead many readers [@king2000]. As @bell2002 showed, small samples matter
[@zou2004; @king2000]; large ones do not.

# What Others Found

Most trials [@zou2004] report odds, and few give risks [@bell2002], even in 2019 [@king2000].

Some readers never notice the gap at all [@zou2004, p. 3].
"""


@pytest.mark.render
@pytest.mark.parametrize("style", ["ama", "economics"])
def test_random_edits_among_each_styles_citations(tmp_path, style):
    (first := tmp_path / "first").mkdir()
    # Deleting a citation must not renumber the others, which no list could show.
    text = "[@king2000; @bell2002; @zou2004]\n\n" + CITING
    word = rendered(write(first, text, f"title: Ratios\njournal-style: {style}\nword-count: 40"))
    for seed in range(9, 13):
        editor, typed = edit_at_random(word, seed)
        paper = shutil.copytree(first, tmp_path / str(seed))
        check_round_trip(paper, editor.save(tmp_path / "edited.docx"), typed, rendered)


@pytest.mark.render
@needs_libreoffice
def test_a_real_render_saved_again_by_libreoffice(tmp_path):
    paper = shutil.copytree(PAPER, tmp_path / "paper")
    rewrite(paper, "$y = a + bx$", "a line")  # without its Math, LibreOffice drops equations
    word = rendered(paper)
    editor = Editor(word).comment("locked box", " ".join(CODE)).replace("Longer", " ".join(CODE))
    for old, new in zip(
        ["often", "Materials", "season", "chief", "steady", "cannot"], CODE, strict=True
    ):
        editor.replace(old, new)
    editor.add("Future", CODE[1]).add("Our design", CODE[2]).split("Count models")
    edited = [edit_at_random(word, seed) for seed in range(100, 108)]
    files = [each.save(tmp_path / f"{i}.docx") for i, (each, _) in enumerate(edited)]
    files = [word, editor.save(tmp_path / "code.docx"), *files]
    unedited, with_code, *others = saved_by_libreoffice(files, tmp_path / "saved")

    assert merge(paper, unedited).summary == "There is nothing new to merge."
    for i, (own, saved) in enumerate(zip(files[2:], others, strict=True)):
        copies = [shutil.copytree(paper, tmp_path / f"{i}{side}") for side in "ab"]
        results = [merge(*each) for each in zip(copies, (own, saved), strict=True)]
        assert source(copies[0]) == source(copies[1])
        assert len(results[0].unmerged) == len(results[1].unmerged)
    result = check_round_trip(paper, with_code, [], rendered)
    assert result.unmerged == [] and result.comments == 1
    assert not (paper / "ran").exists()
