from glmreport.manuscript.revision.word import OBJECT, Paragraph
from glmreport.manuscript.revision.word_count import word_count


def test_each_part_is_counted_apart():
    paragraphs = [
        ("title", 0, "A Title"),
        ("byline", 0, "First Author"),
        ("text", 0, "An author note."),
        ("title", 0, "Abstract"),
        ("text", 0, "Objective: Test it.", [], [], "abstract"),
        ("text", 0, "Keywords: one, two"),
        ("title", 0, "A Title"),
        ("heading", 1, "Method"),
        ("text", 0, f"It was so,{OBJECT} p\u00a0=\u00a0.01."),
        ("float", 0, "Table 1"),
        ("table", 0, "Age | 4.5"),
        ("heading", 1, "References"),
        ("reference", 0, "A work (1972)."),
        ("heading", 1, "Appendix Items"),
        ("note", 0, "An aside."),
        ("running head", 0, "A TITLE"),
    ]
    assert word_count([Paragraph(*each) for each in paragraphs]) == {
        **{"abstract": 3, "text": 7, "footnotes": 2},
        **{"tables and figures": 4, "references": 4, "appendices": 2},
    }


def test_the_text_starts_where_no_title_marks_it():
    paragraphs = [
        Paragraph("title", text="A Title"),
        Paragraph(text="Word Count: 4"),
        Paragraph("title", text="Abstract"),
        Paragraph(text="We tested it.", style="abstract"),
        Paragraph(text="JEL codes: I12"),
        Paragraph(text="Sleep matters greatly."),
        Paragraph("heading", 1, "Method"),
    ]
    assert word_count(paragraphs) == {"abstract": 3, "text": 4}
