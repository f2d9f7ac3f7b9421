title: glmreport
version: 0.1.0
quarto-required: ">=1.9.0"
contributes:
  formats:
    common:
      execute:
        echo: false
        warning: false
      fig-cap-location: top
      tbl-cap-location: top
    docx: default
    typst:
      mainfont: Liberation Serif
      fontsize: 12pt
      margin:
        x: 1in
        y: 1in
    html:
      embed-resources: true
    pdf:
      keep-tex: true
