"""Masked review: the listing, the check of finished files, and whole renders."""

import base64
import io
import re
import shutil
import unicodedata
import zipfile
import zlib

import pypdf
import pytest
from PIL import Image, PngImagePlugin

from glmreport.errors import RenderError
from glmreport.manuscript.extension import install
from glmreport.manuscript.listing import code_listing
from glmreport.manuscript.masking.check import check_masking
from glmreport.manuscript.project import new
from glmreport.manuscript.quarto import find_quarto
from glmreport.manuscript.render import render
from tests.manuscript.documents import cell, text_of, write

AUTHORS = """
author:
  - name: Givenname Müllerson
    email: gm4711@example.org
    orcid: 0000-0002-1825-0097
    affiliations:
      - department: Department of Psychology
        name: Exampleton University
  - name: {given: Other, family: O'Placeholder}
"""
WORDS = "author: [A. Li, B. Long, C. Green, D. Black, E. Page, F. Bell, G. White, H. Chang]"


def paper(folder, body="", authors=AUTHORS, masked="true", title="A Paper"):
    document = folder / "manuscript.qmd"
    header = f"---\ntitle: {title}\nmasked: {masked}\n{authors.strip()}\n---\n"
    document.write_text(header + body, encoding="utf-8")
    return document


def listed(folder, code, **options):
    return str(code_listing(paper(folder, f"```{{python}}\n{code}\n```\n", **options)))


def picture(format="PNG", artist="Müllerson"):
    file, exif, text = io.BytesIO(), Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x013B], exif[0x0112] = artist.replace("ü", "u"), 3
    text.add_itxt("Author", artist, zip=True)
    options = {"pnginfo": text} if format == "PNG" else {"exif": exif, "comment": artist}
    Image.new("RGB", (40, 20), "gray").save(file, format, **options)
    return file.getvalue()


def word(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def pdf(author="", link="https://example.org"):
    file, writer = io.BytesIO(), pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.add_metadata({"/Author": author})
    writer.add_uri(0, link, (0, 0, 9, 9))
    writer.write(file)
    return file.getvalue()


def checked(document, files):
    finished = document.parent / "finished"
    finished.mkdir()
    for name, content in files.items():
        (finished / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return check_masking([document], finished)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("# by MULLERSON\nx = 1  # ask Givenname\ny = 2  # kept", "x = 1\ny = 2  # kept"),
        ("x = 1  # gm4711", "x = 1"),
        ("x = 1  # at Exampleton", "x = 1"),
        ("x = '#1'  # Muellerson", "x = '#1'"),
        ("#| include: false\nwho = 'Givenname Müllerson'", "who = 'masked1 masked2'"),
        ("who = 'Mu\u0308llerson'", "who = 'masked1'"),
        ("read('/home/xq7/study.csv')", "read('/home/masked/study.csv')"),
        (r"read('C:\\Users\\xq7\\a.sav')", r"read('C:\\Users\\masked\\a.sav')"),
        ("read('gmullersondata.csv')", "read('gmasked1data.csv')"),
        ("fitMullerson = oplaceholder_fit", "fitmasked1 = masked2_fit"),
        ("a = ['gm4711@example.org', '0000-0002-1825-0097']", "a = ['masked1', 'masked2']"),
        ("site = 'Exampleton University'", "site = 'masked1'"),
        ("%cd /Users/xq7/work", "%cd /Users/masked/work"),
    ],
)
def test_the_listing_leaves_out_the_authors(tmp_path, code, expected):
    assert listed(tmp_path, code) == expected


def test_the_listing_keeps_ordinary_words_that_are_also_names(tmp_path):
    code = 'change = list(pd.wide_to_long(d[d.race == "White"]))\nplot(color="green", fill="black")'
    assert listed(tmp_path, code, authors=WORDS) == code
    assert listed(tmp_path, "read('green_1.csv', li_data)  # Bell", authors=WORDS) == (
        "read('masked1_1.csv', masked2_data)"
    )


def test_the_listing_is_whole_unless_it_is_masked_here_or_in_the_project(tmp_path):
    assert listed(tmp_path, "x = 1  # Müllerson", masked="false") == "x = 1  # Müllerson"
    (tmp_path / "_quarto.yml").write_text("masked: true\nauthor: 李明", encoding="utf-8")
    (tmp_path / "a.qmd").write_text("```{python}\nx = 1  # 由李明编写\n```", encoding="utf-8")
    assert str(code_listing(tmp_path / "a.qmd")) == "x = 1"


def test_the_listing_has_inline_expressions_in_their_order(tmp_path):
    body = (
        "`{python} 1` <!-- `{python} 2` -->\n```{python}\nx = 3\n```\n"
        "`{python} x + 5` and `{{python}} 6`"
    )
    assert str(code_listing(paper(tmp_path, body))) == (
        "# In the text:\n1\n\nx = 3\n\n# In the text:\nx + 5"
    )


@pytest.mark.parametrize(
    ("name", "content", "where"),
    [
        ("a.html", "<p>Müllerson</p><!-- Müllerson wrote it -->", "a comment"),
        ("a.html", '<p><a href="https://example.org/~M%C3%BCllerson">x</a>', "a link"),
        ("a.html", "<script>a = 'gm4711@example.org'</script>", "markup"),
        (
            "a.html",
            f'<img src="data:image/png;base64,{base64.b64encode(picture()).decode()}">',
            "metadata",
        ),
        ("a.docx", word({"word/media/a.jpg": picture("JPEG")}), "metadata"),
        ("a.docx", word({"word/document.xml": '<p descr="By Givenname"/>'}), "description"),
        ("a.docx", word({"word/document.xml": '<p descr="mullerson.png">Müllerson</p>'}), "path"),
        ("a.docx", word({"r": '<R Target="/mullerson" TargetMode="External"/>'}), "a link"),
        ("a.docx", word({"docProps/custom.xml": "<p>Exampleton University</p>"}), "properties"),
        ("a.pdf", pdf(author="G. Müllerson"), "properties"),
        ("a.pdf", pdf(link="file:///home/gm4711/x"), "a link"),
        ("a.tex", "\\begin{document} 5\\% % Givenname's note", "a comment"),
        ("a.csv", "outcome\nmullerson_score", "its cells"),
        ("mullerson.html", "<p>Text</p>", "file name"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_hidden_name_is_refused(tmp_path, name, content, where):
    with pytest.raises(RenderError, match=f"{name} has .* in .*{where}"):
        checked(paper(tmp_path), {name: content})


def test_nothing_is_checked_unless_it_is_masked(tmp_path):
    assert checked(paper(tmp_path, masked="false"), {"a.html": "<!-- Müllerson -->"}) == []


def test_visible_names_are_reported_with_their_lines(tmp_path):
    bibliography = '@book{own, author = {M{\\"u}llerson, G.}, title = {T}}'
    (tmp_path / "own.bib").write_text(bibliography, encoding="utf-8")
    body = "We showed it [@own].\n<!-- Givenname -->\n\nThanks to Givenname.\n"
    document = paper(tmp_path, body, "author: Givenname Müllerson\nbibliography: own.bib")
    page = "<p>(Müllerson, 2020). Thanks to Givenname.</p>"
    assert [warning.partition(", which")[0] for warning in checked(document, {"a.html": page})] == [
        "manuscript.qmd, line 7: reviewers will see 'Mullerson'",
        "manuscript.qmd, line 10: reviewers will see 'Givenname'",
    ]


def test_a_visible_name_that_code_printed_is_reported(tmp_path):
    document = paper(
        tmp_path, "```{python}\nprint('Givenname')\n```", "author: Givenname Müllerson"
    )
    warnings = checked(document, {"a.html": "<td>Givenname</td>", "b.html": "<p>Müllerson</p>"})
    assert [warning.partition(", which")[0] for warning in warnings] == [
        "manuscript.qmd, line 7: reviewers will see 'Givenname'",
        "b.html: reviewers will see 'Müllerson'",
    ]


def test_a_programs_own_words_are_not_taken_for_an_author(tmp_path):
    authors = "author: [{name: A. Styles, affiliation: Microsoft}, B. Li, Ada Page]"
    parts = {
        "word/styles.xml": '<w:styles xmlns="http://schemas.microsoft.com"><li>A page</li>',
        "word/_rels/document.xml.rels": '<Relationship Target="styles.xml"/>',
        "word/media/03ada9b17c2e4f5a6b7c.png": picture(artist=""),
        "docProps/app.xml": "<Application>Microsoft Word</Application>",
    }
    files = {"a.docx": word(parts), "a.pdf": pdf(), "a.html": "<p>data:image/png;base64,iVBORw0KG"}
    assert checked(paper(tmp_path, authors=authors), files) == []


def all_text(data):
    """Bytes, with every archive, compressed stream and base64 payload in them opened."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return " ".join(all_text(archive.read(name)) + name for name in archive.namelist())
    inner = [base64.b64decode(found) for found in re.findall(rb"base64,([\w+/=]+)", data)]
    for start in re.finditer(rb"\x78[\x01\x9c\xda]", data):
        try:
            inner.append(zlib.decompressobj().decompress(data[start.start() :]))
        except zlib.error:
            continue
    text = unicodedata.normalize("NFD", data.replace(b"\0", b"").decode(errors="ignore"))
    return text.replace("\u0308", "").lower() + " ".join(map(all_text, inner))


FORMATS = ["docx", "pdf", "html", *(["latex"] if shutil.which("xelatex") else [])]
HIDING_PLACES = """
<!-- Müllerson: rewrite this -->

# Method {#sec-mullerson}

See @sec-mullerson, @fig-mullerson <!-- Givenname --> and [the site](https://example.org/mullerson)
or [the archive](https://example.org/archive) [@mullerson2020].

![A picture](mullerson_fig.png){#fig-mullerson}

![](<Müllerson photo.jpg> "By Givenname")

```{python}
#| include: false
author = "Givenname Müllerson, Exampleton University"  # gm4711@example.org
mullerson_rows = len(open("mullerson_data.csv").read())
```

```{python}
#| echo: true
#| label: mullerson-paths
print("/home/gmullerson/study")  # Givenname's folder
```

There were `{python} mullerson_rows` rows (@eq-mullerson).

$$n = 7$$ {#eq-mullerson}
"""


@pytest.mark.render
def test_no_output_names_an_author(tmp_path):
    new(tmp_path)
    options = AUTHORS + "bibliography: own.bib\nlab: Müllerson lab\nthanks: Givenname"
    paper(tmp_path, HIDING_PLACES, options, title="A Paper <!-- Givenname -->")
    files = {
        "own.bib": b"@book{mullerson2020, author = {Author}, title = {Masked}, year = 2020}",
        "mullerson_data.csv": b"1234567",
        "mullerson_fig.png": picture(),
        "Müllerson photo.jpg": picture("JPEG"),
        "supplement.qmd": b"---\nsupplement-to: manuscript.qmd\n---\n```{python}\n#| output: asis\n"
        b"import glmreport as gr\ngr.code_listing('manuscript.qmd')\n```\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    rendered = render(tmp_path, FORMATS)
    assert [warning.partition(" may")[0] for warning in rendered.warnings] == [
        "manuscript.qmd: The link to https://example.org/mullerson"
    ]
    for file in rendered.files:
        text = file.name + all_text(file.read_bytes())
        assert not re.findall(".{0,40}(?:llerson|givenname|gm4711|exampleton).{0,40}", text), file
    manuscript = tmp_path / "_output/manuscript.docx"
    assert "See Method, Figure 1 and the site or the archive (Author, 2020)" in text_of(manuscript)
    assert "There were 7 rows (Equation 1)" in text_of(manuscript)
    assert "example.org/archive" in all_text(manuscript.read_bytes())
    with zipfile.ZipFile(manuscript) as archive:
        (photo,) = (name for name in archive.namelist() if name.endswith(".jpg"))
        assert dict(Image.open(archive.open(photo)).getexif()) == {0x0112: 3}


@pytest.mark.render
@pytest.mark.smoke
def test_authors_named_like_ordinary_words_can_render(tmp_path):
    manuscript = new(tmp_path)
    text = manuscript.read_text(encoding="utf-8").replace("masked: false", "masked: true")
    names = ["Li", "Long", "Green", "Black", "Page", "Bell", "White", "Roman", "Ada", "Harris"]
    text = re.sub(r"\bage\b|(?<=tbl-)descriptives", "long", text)  # which puts a name in labels
    text = text.replace("load_pandas().data", 'load_pandas().data.rename(columns={"age": "long"})')
    authors = "".join(f"  - name: {name}\n" for name in names)
    manuscript.write_text(text.replace("author:\n", f"author:\n{authors}"), encoding="utf-8")
    assert render(tmp_path, FORMATS).warnings == []
    assert "Table 1 describes the sample" in text_of(tmp_path / "_output/manuscript.docx")


MASKED = "masked: true\nauthor: Givenname Müllerson\n"
PROFILE = {"_quarto-blind.yml": MASKED}
PLACES = {
    "metadata-file": ("metadata-file: more.yml", "", {"more.yml": MASKED}),
    "format": ("format: {glmreport-html: {masked: true, author: Müllerson}}", "", {}),
    "include": ("", "{{< include _who.qmd >}}", {"_who.qmd": f"---\n{MASKED}---\n"}),
    "yaml": ("", "", {"_quarto.yaml": f"project: {{}}\n{MASKED}"}),
    "default": ("", "", {"_quarto.yml": "profile: {default: blind}", **PROFILE}),
    "group": ("", "", {"_quarto.yml": "profile: {group: [blind, open]}", **PROFILE}),
    "local": ("", "", {"_quarto.yml.local": "profile: {default: blind}", **PROFILE}),
    "environment": ("", "", {"_environment": "QUARTO_PROFILE='blind'  # for now", **PROFILE}),
}


def masked_elsewhere(folder, place):
    header, body, files = PLACES[place]
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    write(folder, f"{body}\n\n{cell('x = 1  # Müllerson')}", f"title: T\n{header}")
    return folder / "manuscript.qmd"


@pytest.mark.parametrize("place", PLACES)
def test_masking_is_seen_wherever_quarto_reads_options(tmp_path, place):
    assert str(code_listing(masked_elsewhere(tmp_path, place))) == "x = 1"


def test_an_example_of_yaml_is_not_an_option(tmp_path):
    block = "---\nmasked: false\n---\n"
    body = f"```yaml\n{block}```\n\n<!--\n{block}-->\n\n{cell('x = 1  # Müllerson')}"
    assert str(code_listing(paper(tmp_path, body))) == "x = 1"


SUPPLEMENT = "---\nsupplement-to: manuscript.qmd\n---\n\nA <!-- Müllerson -->\n\n# B {#müllerson}"


@pytest.mark.render
@pytest.mark.parametrize("place", ["include", "yaml"])
def test_a_supplement_is_masked_wherever_its_manuscript_is(tmp_path, place):
    masked_elsewhere(tmp_path, place)
    (tmp_path / "supplement.qmd").write_text(SUPPLEMENT, encoding="utf-8")
    rendered = render(tmp_path, ["html" if place == "yaml" else "docx"])
    assert rendered.warnings == []
    assert ["llerson" in all_text(file.read_bytes()) for file in rendered.files] == [False, False]


@pytest.mark.render
def test_plain_quarto_masks_a_supplement_by_its_manuscripts_metadata_file(tmp_path):
    masked_elsewhere(tmp_path, "metadata-file")
    (tmp_path / "supplement.qmd").write_text(SUPPLEMENT, encoding="utf-8")
    install(tmp_path)
    done = find_quarto().run("render", "supplement.qmd", "--to", "glmreport-html", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "llerson" not in (tmp_path / "supplement.html").read_text(encoding="utf-8")


def test_a_name_in_the_text_does_not_excuse_one_that_code_printed(tmp_path):
    document = paper(tmp_path, "Thanks to Müllerson.", "author: Givenname Müllerson")
    warnings = checked(
        document, {"a.html": "<p>Thanks to Müllerson.", "b.html": "<p>Müllerson_2.sav"}
    )
    assert [warning.partition(", which")[0] for warning in warnings] == [
        "manuscript.qmd, line 6: reviewers will see 'Müllerson'",
        "b.html: reviewers will see 'Müllerson_2.sav'",
    ]
