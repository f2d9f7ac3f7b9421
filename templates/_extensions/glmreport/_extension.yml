title: glmreport
version: 0.1.0
quarto-required: ">=1.9.0"
contributes:
  formats:
    common:
      execute:
        echo: false
        warning: false
      # The same images serve every format, since `glmreport render` runs the code once.
      fig-format: png
      fig-dpi: 300
      fig-width: 6.25
      fig-height: 4
      fig-cap-location: top
      tbl-cap-location: top
      # Quarto would otherwise promote level 2 headings in a document with no level 1.
      shift-heading-level-by: 0
      citeproc: false  # citations.lua runs it
      csl: apa.csl
      filters:
        - { at: pre-ast, path: masking.lua }
        - { at: pre-quarto, path: references.lua }
        - { at: pre-quarto, path: front-matter.lua }
        - { at: post-quarto, path: back-matter.lua }
        - { at: post-quarto, path: labels.lua }
        - { at: post-render, path: floats.lua }
        - { at: pre-finalize, path: citations.lua }
        - { at: pre-finalize, path: properties.lua }
    docx:
      reference-doc: glmreport-reference.docx  # assembled by word/reference.lua
      template: word/template.openxml
      syntax-highlighting: none
    typst:
      syntax-highlighting: none
      template-partials: [typst/typst-template.typ, typst/page.typ, typst/typst-show.typ]
    html:
      embed-resources: true
      minimal: true
      theme: none
      document-css: false
      html-math-method: mathml
      css: [html/manuscript.css]
      template-partials: [html/title-block.html]
    pdf:
      keep-tex: true
      fig-pos: H
      pdf-engine: xelatex
      documentclass: article
      fontsize: 12pt
      geometry: [margin=1in, headsep=0.35in]
      indent: true
      block-headings: false
      colorlinks: false
      syntax-highlighting: none
      template-partials: [latex/title.tex, latex/before-body.tex]
