// The caption above each table and figure, from `apa-captions`. A float may run over pages, where
// Typst would overprint it; a short table keeps itself whole, as does a figure with its note.
#let apa-float(it) = block(width: 100%, above: 2.2em, below: 2.2em, {
  set align(left)
  set par(first-line-indent: 0pt, justify: false)
  let look = apa-captions.at(it.kind)
  block(width: 100%, sticky: true, breakable: false, below: 1.1em, {
    set align(look.side)
    let number = numbering(it.numbering, ..it.counter.at(it.location()))
    text(..look.number)[#look.before#it.supplement~#number]
    if it.caption != none {
      text(..look.number, look.delimiter)
      h(0pt, weak: true) // in place of the space that opens a caption
      show emph: it => if look.title.style == "italic" { it.body } else { it }
      text(..look.title, it.caption.body)
    }
  })
  it.body
})
// A float stays where it is if it fits, and otherwise tops a later page while the text goes on.
// Typst's own choice could put it above its first mention, so it is tried at the foot of the page
// and then moved. It takes the same room in all three places, so the pages do not change: an empty
// line's worth, which is on both sides of one that stays.
//
// Each pass of Typst's reads the last one's record: the first has no cross-references yet, the
// second is the trial, and the third makes a choice that then stands, so that the passes end.
#let apa-floating(body) = context {
  let (id, gap) = (here(), par.leading + 1em)
  let last(mark) = query(mark).find(it => it.value.id == id)
  let (from, to) = (last(<apa-from>), last(<apa-to>))
  let way = if from == none { "first" } else { from.value.way }
  if from != none and way == "first" {
    way = "trial"
  } else if way == "trial" {
    way = if from.location().page() == to.location().page() { "here" } else { "top" }
  }
  let whole = block(width: 100%, breakable: false, above: gap, below: gap, {
    place[#metadata((id: id))<apa-to>]
    body
  })
  place[#metadata((id: id, way: way))<apa-from>]
  if way == "here" {
    whole
  } else {
    place(if way == "top" { top } else { bottom }, float: true, clearance: gap + 1em, whole)
  }
}
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): apa-float
#show figure.where(kind: "quarto-float-fig"): set block(breakable: false)
#show figure.where(kind: "quarto-float-fig"): apa-float
