project:
  output-dir: _output
  render:
    - manuscript.qmd
    - supplement.qmd

format:
  glmreport-docx: default
  glmreport-typst: default
  glmreport-html: default
