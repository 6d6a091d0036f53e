<pnml><net type="P/T net"><token id="Default"/><token id="Red"/><token id="Off" enabled="false"/>
<place id="a b"><initialMarking><value>Default,1,Red,2</value></initialMarking></place><transition id="t"/>
<arc source="a b" target="t"><inscription><value>Red,1</value></inscription></arc></net></pnml>
