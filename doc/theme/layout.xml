<?xml version="1.0" encoding="UTF-8"?>
<!-- Doxygen 的文件页和结构体页上有哪些部分。不要的也得列出来，否则新版会自己补上。 -->
<doxygenlayout version="1.0">
  <file>
    <briefdescription visible="no"/>
    <includes visible="no"/>
    <detaileddescription title="概述"/>
    <sourcelink visible="no"/>
    <memberdecl>
      <classes title="结构体"/>
      <defines visible="no"/>
      <typedefs visible="no"/>
      <enums visible="no"/>
      <functions visible="no"/>
      <variables visible="no"/>
    </memberdecl>
    <memberdef>
      <defines title="宏"/>
      <typedefs title="类型"/>
      <enums title="枚举"/>
      <variables title="变量"/>
      <functions title="函数"/>
    </memberdef>
  </file>
  <class>
    <briefdescription visible="no"/>
    <includes visible="no"/>
    <detaileddescription title="概述"/>
    <memberdecl>
      <publicattributes visible="no"/>
    </memberdecl>
    <memberdef>
      <variables title="字段"/>
    </memberdef>
    <allmemberslink visible="no"/>
    <usedfiles visible="no"/>
  </class>
</doxygenlayout>
