// The page as a whole: its heading, the choice of a net, and which view follows which finding.

import { button, counted, element, fill, menu } from "./dom.js";
import { findingList, tallies } from "./findings.js";
import { gamePanel } from "./game.js";
import { graphPanel } from "./graph.js";
import { markingOf } from "./markings.js";
import { tracePanel } from "./player.js";
import { racePanel } from "./race.js";
import { Tabs } from "./tabs.js";

const [TRACE, GAME, GRAPH, RACE] = ["Trace", "Token game", "State graph", "Race"];
/** @type {ReportData} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const isCompact = document.body.classList.contains("compact");
const heading = element("div", { class: "title" });
const content = element("main");

/** @param {Net} net */
function showNet(net) {
  const isWell = ["fine", "information"].includes(net.findings[0]?.severity);
  // Where all is well, the last finding says most: the health check ends with soundness.
  let finding = isWell ? net.findings.length - 1 : 0;
  let gameStart = markingOf(net.initial);
  /** @param {Marking} marking */
  const playFrom = (marking) => {
    gameStart = marking;
    tabs.forget(GAME);
    tabs.enter(GAME);
  };
  const tabs = new Tabs({
    [TRACE]: () => tracePanel(net, net.findings.at(finding), net.game && playFrom),
    [GAME]: () => gamePanel(net, net.findings.at(finding)?.picture ?? 0, gameStart),
    ...(!isCompact && { [GRAPH]: () => graphPanel(net, finding, playFrom), [RACE]: () => racePanel(net) }),
  });
  const list = findingList(net.findings, finding, (chosen) => {
    finding = chosen;
    tabs.forget(TRACE, GRAPH);
    tabs.open(tabs.current === GRAPH ? GRAPH : TRACE);
  });

  const size = `${counted(net.size.places, "place")}, ${counted(net.size.transitions, "transition")}`;
  const pills = tallies(net.findings).map(({ severity, text }) => element("span", { "data-severity": severity }, text));
  fill(heading, [
    element("h1", {}, net.file),
    element("p", {}, net.title ? `${net.title} · ${size}` : size),
    element("p", { class: "pills" }, ...pills),
  ]);
  const credit = element("p", { class: "credit" }, `Checked by petrace ${report.version}`);
  const allClear = isWell && element("p", { class: "ending", "data-severity": "fine" }, "No problem was found.");
  const verdicts = element("section", { class: "verdicts", "aria-label": "Verdicts" }, allClear, list, credit);
  fill(content, [verdicts, tabs.element]);
}

function switchTheme() {
  const { dataset } = document.body;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

const netNames = report.nets.map(({ file, findings }) => `${file}: ${tallies(findings).map(({ text }) => text).join(", ")}`);
const netChoice = report.nets.length > 1 && menu("Net", netNames, (index) => showNet(report.nets[index]));
const themeSwitch = !isCompact && button("Switch between light and dark", switchTheme, "theme");
document.body.append(element("header", {}, heading, netChoice, themeSwitch), content);
if (report.nets.length > 0) showNet(report.nets[0]);
else heading.append(element("h1", {}, "No net was checked."));
