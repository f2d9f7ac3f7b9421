// A bold number and an italic title above each table and figure. A float may run over pages, where
// Typst would overprint it; a short table keeps itself whole, as does a figure with its note.
#let apa-float(it) = block(width: 100%, above: 2.2em, below: 2.2em, {
  set align(left)
  set par(first-line-indent: 0pt, justify: false)
  block(sticky: true, breakable: false, below: 1.1em, {
    strong[#it.supplement~#it.counter.display(it.numbering)]
    if it.caption != none {
      linebreak()
      show emph: it => it.body
      text(style: "italic", it.caption.body)
    }
  })
  it.body
})
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): apa-float
#show figure.where(kind: "quarto-float-fig"): set block(breakable: false)
#show figure.where(kind: "quarto-float-fig"): apa-float
