// The picture of a net, with a marking on it.

import { counted, element } from "./dom.js";
import { countIn, totals } from "./markings.js";
import { Viewport } from "./viewport.js";
import { countText } from "./words.js";

const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : null;

export class NetView {
  /**
   * @param {Net} net
   * @param {number} picture
   * @param {(transition: number) => void} [pressTransition]
   */
  constructor(net, picture, pressTransition) {
    const { svg, nodes } = net.pictures[picture];
    this.net = net;
    this.viewport = new Viewport(svg, "The net", (node) => {
      const [kind, index] = identify(node);
      editor?.postMessage({ reveal: this.wordsFor(kind, index).position });
      if (kind === "transition") pressTransition?.(index);
    });
    this.element = this.viewport.element;
    const all = net.size.places + net.size.transitions;
    if (nodes < all) {
      const text = `The net is large: this is the part that matters, ${nodes} of its ${counted(all, "node")}.`;
      this.element.append(element("p", { class: "aside" }, text));
    }
  }

  /**
   * @param {NodeKind} kind
   * @param {number} index
   */
  wordsFor(kind, index) {
    return (kind === "place" ? this.net.places : this.net.transitions)[index];
  }

  /**
   * @param {NodeKind} kind
   * @param {number} index
   */
  find(kind, index) {
    return this.viewport.nodes.find((node) => node.dataset[kind] === String(index));
  }

  /** @param {Finding} finding */
  highlight({ subjects, severity }) {
    this.viewport.interest = subjects.flatMap(([kind, index]) => this.find(kind, index) ?? []);
    this.viewport.interest.forEach((node) => node.classList.add("subject"));
    this.element.dataset.severity = severity;
  }

  /**
   * @param {Marking} marking
   * @param {{fired?: Move | null, changes?: Change[], enabled?: Set<number>}} happening
   */
  show(marking, { fired, changes = [], enabled }) {
    const byPlace = totals(this.net, marking);
    const changed = new Set(changes.map(({ cell }) => this.net.cells[cell].place));
    const firing = fired ? [fired.transition, ...(fired.partners ?? [])] : [];
    for (const node of this.viewport.nodes) {
      const [kind, index] = identify(node);
      const facts = [`${kind} ${this.wordsFor(kind, index).name}`];
      if (kind === "place") {
        const count = countIn(byPlace, index);
        showTokens(node, count);
        node.classList.toggle("changed", changed.has(index));
        facts.push(count === null ? "any number of tokens" : counted(count, "token"));
      } else {
        node.classList.toggle("fired", firing.includes(index));
        if (node.classList.toggle("enabled", enabled?.has(index) ?? false)) facts.push("enabled");
      }
      if (node.classList.contains("subject")) facts.push("part of the finding");
      node.setAttribute("aria-label", facts.join(", "));
    }
    for (const arc of this.viewport.svg.querySelectorAll(".arc")) {
      arc.classList.toggle("fired", firing.map(String).includes(arc.getAttribute("data-transition") ?? ""));
    }
    const focus = fired && this.find("transition", fired.transition);
    if (focus) this.viewport.bringIntoSight(focus);
    if (this.viewport.interest.length === 0) {
      const marked = this.viewport.nodes.filter((node) => byPlace.has(Number(node.dataset.place)));
      this.viewport.interest = focus ? [focus] : marked;
    }
  }
}

/**
 * @param {SVGGElement} node
 * @returns {[NodeKind, number]}
 */
function identify({ dataset }) {
  return dataset.place === undefined ? ["transition", Number(dataset.transition)] : ["place", Number(dataset.place)];
}

/**
 * @param {SVGGElement} place
 * @param {Count} count
 */
function showTokens(place, count) {
  let text = count === null ? countText(count) : String(count);
  if (count === 0n || count === 1n) text = "";
  else if (text.length > 4) text = Number(count).toExponential(0).replace("+", "");
  place.querySelector(".token")?.setAttribute("visibility", count === 1n ? "visible" : "hidden");
  place.querySelector(".count")?.replaceChildren(text);
}
