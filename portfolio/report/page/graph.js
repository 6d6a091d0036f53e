// The reachability graph, coloured by the subformula that the reader picks, as in Willrodt, Moldt and Simon's MoMoC.

import { button, counted, element, fill, notice } from "./dom.js";
import { endingOf } from "./game.js";
import { Listbox, indentedRow } from "./listbox.js";
import { exploredMarkings } from "./markings.js";
import { Viewport } from "./viewport.js";
import { markingList } from "./words.js";

/** Up to here the colours of the whole graph tell more than a readable corner of it. */
const MOST_STATES_AT_A_GLANCE = 100;

/**
 * @param {Net} net
 * @param {number} finding
 * @param {(marking: Marking) => void} playFrom
 */
export function graphPanel(net, finding, playFrom) {
  if (!net.graph) {
    return notice("This net has too many markings to draw. `petrace states --graph FILE` writes its graph to a file.");
  }
  const markings = exploredMarkings(net);
  const shades = net.graph.colourings.flatMap(({ shades, note }) => shades.map((shade) => ({ ...shade, note })));
  const viewport = new Viewport(net.graph.svg, "The reachability graph", (node) => inspect(Number(node.dataset.state)));
  const states = viewport.nodes;
  if (states.length > MOST_STATES_AT_A_GLANCE) viewport.interest = states.slice(0, 1);

  /** @param {number} index */
  const paint = (index) => {
    const { holds, text, note } = shades[index];
    list.select(index);
    states.forEach((node, state) => {
      const answer = node.classList.toggle("holds", holds[state] === "1") ? "yes" : "no";
      node.setAttribute("aria-label", `marking ${state}${state === 0 ? " (initial)" : ""}, ${text}: ${answer}`);
    });
    const count = countOnes(holds);
    fill(status, [
      element("span", { class: "key holds" }, `holds in ${count}`),
      " ",
      element("span", { class: "key" }, `fails in ${states.length - count}`),
      " ",
      note ?? `The initial marking, 0, is one where it ${holds[0] === "1" ? "holds" : "fails"}.`,
    ]);
  };
  /** @param {number} state */
  const inspect = (state) => {
    const hadFocus = details.contains(document.activeElement);
    states.forEach((node, at) => node.classList.toggle("chosen", at === state));
    for (const arc of viewport.svg.querySelectorAll(".arc")) {
      arc.classList.toggle("fired", arc.getAttribute("data-from") === String(state));
    }
    const onwards = net.edges[state].map(([move, target]) =>
      button(`${net.moves[move].text} → ${target}`, () => inspect(target)),
    );
    fill(details, [
      element("h3", {}, `Marking ${state}`),
      markingList(net, markings[state]),
      onwards.length === 0 && endingOf(net, markings[state]),
      element("div", { class: "choices" }, ...onwards, button("Play on from here", () => playFrom(markings[state]))),
    ]);
    viewport.bringIntoSight(states[state]);
    if (hadFocus) details.querySelector("button")?.focus();
  };

  const rows = net.graph.colourings.flatMap(({ title, shades }) => [
    indentedRow(0, "heading", title),
    ...shades.map(({ text, depth, holds }) => {
      const tally = element("span", { class: "tally" }, `${countOnes(holds)} of ${holds.length}`);
      return indentedRow(depth, "shade", element("span", {}, text), " ", tally);
    }),
  ]);
  const list = new Listbox("Colour the markings by", rows, paint);
  const status = element("span", { class: "progress", role: "status" });
  const details = element("div", { class: "side" });
  const size = `${counted(states.length, "marking")}, ${counted(net.edges.flat().length, "edge")}`;
  viewport.element.append(element("p", { class: "aside" }, size));
  paint(Math.max(shades.findIndex((shade) => shade.findings.includes(finding)), 0));
  inspect(0);
  const split = element("div", { class: "split" }, list.element, details);
  const dock = element("div", { class: "dock" }, element("div", { class: "bar" }, status), split);
  return element("div", { class: "panel" }, viewport.element, dock);
}

/** @param {string} bits */
function countOnes(bits) {
  return bits.replaceAll("0", "").length;
}
