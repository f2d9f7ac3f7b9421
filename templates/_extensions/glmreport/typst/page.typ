#set page(
  paper: if "$papersize$" == "a4" { "a4" } else { "us-letter" },
  margin: 1in,
  header-ascent: 0.35in,
  header: context {
    set par(first-line-indent: 0pt)
    [$running-head$#h(1fr)#counter(page).display()]
  },
)
