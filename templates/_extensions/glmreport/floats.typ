// A bold number and an italic title above each table and figure. A float may run over pages, where
// Typst would overprint it; a short table keeps itself whole, as does a figure with its note.
#let apa-float(it) = block(width: 100%, above: 2.2em, below: 2.2em, {
  set align(left)
  set par(first-line-indent: 0pt, justify: false)
  block(sticky: true, breakable: false, below: 1.1em, {
    strong[#it.supplement~#numbering(it.numbering, ..it.counter.at(it.location()))]
    if it.caption != none {
      linebreak()
      show emph: it => it.body
      text(style: "italic", it.caption.body)
    }
  })
  it.body
})
// A float stays where it is if it fits, and otherwise tops a later page while the text goes on.
// Typst's own choice could put it above its first mention, so it is tried at the foot of the page
// and then moved. It takes the same room in all three places, so the pages do not change.
#let apa-floating(body) = context {
  let (id, gap) = (here(), par.spacing)
  let page-of(end) = query(metadata.where(value: (end, id))).map(it => it.location().page())
  let whole = block(width: 100%, breakable: false, inset: (top: 0.3em, bottom: 1.3em), spacing: gap, {
    place(metadata(("to", id)))
    body
  })
  place(metadata(("from", id)))
  if page-of("to") != () and page-of("to") == page-of("from") {
    whole
  } else {
    place(if page-of("to") == () { bottom } else { top }, float: true, clearance: gap, whole)
  }
}
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): apa-float
#show figure.where(kind: "quarto-float-fig"): set block(breakable: false)
#show figure.where(kind: "quarto-float-fig"): apa-float
