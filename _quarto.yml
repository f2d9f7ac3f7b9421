# With .venv activated, `quarto render` writes the example to _output/example_manuscript/.
project:
  output-dir: _output
  pre-render: glmreport install .  # templates/ holds the only committed copy of the extension
  render:
    - example_manuscript/manuscript.qmd
    - example_manuscript/supplement.qmd

format:
  glmreport-docx: default
  glmreport-typst: default
  glmreport-html: default
