// Word's double spacing of 12 pt Times New Roman is 27.6 pt from one baseline to the next.
#let apa-line = $apa-line-spacing$ * 1.15em
#let apa-leading = apa-line - 0.655em
#let apa-indent = 36pt

#let apa-paragraphs(body, above: apa-leading, below: apa-leading) = block(
  width: 100%,
  above: above,
  below: below,
  {
    set par(first-line-indent: 0pt)
    body
    parbreak()
  },
)
#let apa-abstract = apa-paragraphs
#let apa-continuation = apa-paragraphs
#let apa-author(body) = apa-paragraphs(align(center, body))
#let apa-affiliation = apa-author
#let apa-section-label(body) = block(width: 100%, sticky: true, apa-author(strong(body)))
#let apa-title(body) = v(3 * apa-line) + apa-section-label(body) + v(apa-line)
#let apa-author-note-label(body) = v(3 * apa-line) + apa-section-label(body)
#let apa-byline-note(body) = place(bottom, float: true, block(width: 100%, {
  set text(size: 10pt)
  set par(leading: 0.5em, spacing: 0.5em, first-line-indent: 0pt)
  line(length: 30%, stroke: 0.5pt)
  body
}))
#let apa-reference = par.with(first-line-indent: 0pt, hanging-indent: apa-indent)

#let manuscript(font: (), lang: "en", line-numbers: false, body) = {
  set text(font: font, size: 12pt, lang: lang, hyphenate: false)
  set par(
    leading: apa-leading,
    spacing: apa-leading,
    first-line-indent: (amount: apa-indent, all: true),
  )
  set par.line(numbering: n => text(size: 9pt, str(n))) if line-numbers
  show figure: set par.line(numbering: none)
  show figure: set par(first-line-indent: 0pt)

  show heading: set text(size: 12pt)
  show heading: set block(above: apa-leading, below: apa-leading)

  show quote.where(block: true): it => pad(left: apa-indent, {
    set par(first-line-indent: (amount: apa-indent, all: false))
    it.body
  })
  show quote.where(block: true): set block(spacing: apa-leading)
  set list(indent: apa-indent / 2, body-indent: 1em)
  set enum(indent: apa-indent / 2, body-indent: 0.6em)

  // For Markdown tables. A row's top rule overrides the bottom rule of the row above it.
  set table(stroke: (_, row) => (top: if row == 0 { 0.5pt } else { 0pt }, bottom: 0.5pt))
  set table.hline(stroke: 0.5pt)
  show table: set par(leading: 0.5em, first-line-indent: 0pt)

  set footnote.entry(indent: apa-indent)
  show footnote.entry: set text(size: 10pt)
  show footnote.entry: set par(leading: 0.5em, spacing: 0.5em)

  show raw.where(block: true): set block(fill: none, inset: 0pt)
  show raw.where(block: true): set text(size: 9pt)
  show raw.where(block: true): set par(leading: 0.55em)
  body
}
