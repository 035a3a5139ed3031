<?xml version="1.0" encoding="utf-8"?>
<grammar xmlns="http://www.w3.org/2001/06/grammar" xml:lang="en-US" root="Order" tag-format="semantics/1.0">
  <meta name="about" content="Pumps"/>
  <rule id="Order" scope="public">
    <example>paint the pump red</example>
    <item repeat="0-1">now</item>
    <one-of>
      <item><tag>out.action="paint"</tag>PAINT THE PUMP
        <ruleref uri="#Wrapped"/><tag>out.color=rules.latest();</tag></item>
      <item>dial <tag>out.code = "";</tag>
        <item repeat="1-"><ruleref uri="#Digit"/><tag>out.code += rules.Digit</tag></item></item>
      <item>count <ruleref uri="#Digit"/> dozen <tag>out.n = rules.Digit * 12 + 1 // a baker's</tag></item>
      <item weight="0.5">find <ruleref special="GARBAGE"/> <token>valve</token> <tag>out = 'valve'</tag></item>
      <item>go <one-of><item>home</item><item/></one-of> <ruleref special="NULL"/></item>
      <item>never <ruleref special="VOID"/></item>
      <item>open <ruleref uri="#Door"/><tag>$.door = $$</tag></item>
      <item><item repeat="2-3">knock</item></item>
    </one-of>
  </rule>
  <rule id="Wrapped"><ruleref uri="#Color"/></rule>
  <rule id="Color"><one-of><item>red<tag>out="#f00";</tag></item><item><tag>out="#0f0"</tag>green</item></one-of></rule>
  <rule id="Digit"><one-of><item>one<tag>out=1</tag></item><item>five<tag>out=5</tag></item></one-of></rule>
  <rule id="Door"><one-of><item>front Tür</item><item>back door</item></one-of></rule>
  <rule id="Unused"><ruleref uri="#Missing"/></rule>
</grammar>
