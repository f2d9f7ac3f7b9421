<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:hdr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:p>
    <w:pPr>
      <w:pStyle w:val="Header"/>
      <w:tabs><w:tab w:val="right" w:pos="{width}"/></w:tabs>
    </w:pPr>
    <w:r><w:t>{head}</w:t></w:r>
    <w:r><w:tab/></w:r>
    <w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>
  </w:p>
</w:hdr>
