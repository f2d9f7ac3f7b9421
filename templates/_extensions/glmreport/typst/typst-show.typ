$if(title)$
#set document(title: [$title$])
$endif$
#show: manuscript.with(
$if(mainfont)$
  font: "$mainfont$",
$else$
  // Liberation Serif has the metrics of Times New Roman; Typst has Libertinus built in.
  font: ("Times New Roman", "Liberation Serif", "Libertinus Serif"),
$endif$
$if(lang)$
  lang: "$lang$",
$endif$
$if(line-numbers)$
  line-numbers: true,
$endif$
)
