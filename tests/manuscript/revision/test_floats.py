from glmreport.manuscript.revision.floats import blocks, placed_alike

TURN = '<w:p><w:pPr><w:sectPr><w:pgSz w:orient="{}"/></w:sectPr></w:pPr></w:p>'


def paragraph(text, style="BodyText"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def table(caption, cell):
    rows = f"<w:tbl><w:tr><w:tc>{paragraph(cell, 'TableText')}</w:tc></w:tr></w:tbl>"
    whole = paragraph(caption, "FloatNumber") + rows + paragraph("A note.", "FloatNote")
    return TURN.format("portrait") + whole + TURN.format("landscape")


def document(*parts):
    return f"<w:document><w:body>{''.join(parts)}<w:sectPr/></w:body></w:document>".encode()


def test_a_float_goes_with_its_page_to_where_the_new_file_has_it():
    one, two, three = map(paragraph, ["Naps &amp; sleep.", "They help a lot.", "It ends here."])
    ages, gone = table("Table 1. Ages", "4.5"), table("Table 2. Other Things", "Zebras")
    old = document(one, two, three, ages, gone)
    new = document(one, paragraph("They help a little."), table("Table 1. Ages", "5.5"), three)
    assert [block.name for block in blocks(old) if block.name] == ["Table 1", "Table 2"]
    assert placed_alike(old, new) == document(one, two, ages, three, gone)
    assert placed_alike(old, old) == old
