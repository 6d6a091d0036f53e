// The verdicts, worst first. The chosen one is open.

import { duration, element, icon, onKeys } from "./dom.js";

/** @type {Record<Severity, string>} */
const SEVERITY_WORDS = { failure: "failed", undecided: "undecided", information: "to note", fine: "fine" };

/**
 * Such as "2 failed, 5 fine".
 * @param {Finding[]} findings
 */
export function tallies(findings) {
  return Object.entries(SEVERITY_WORDS).flatMap(([severity, word]) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [{ severity, text: `${count} ${word}` }] : [];
  });
}

/**
 * @param {Finding[]} findings
 * @param {number} first Open at the start.
 * @param {(index: number) => void} choose
 */
export function findingList(findings, first, choose) {
  const items = findings.map((finding, index) => {
    const { severity, summary, name, verdict } = finding;
    const words = element("span", {}, element("span", { class: "summary" }, summary), element("small", {}, `${name}: ${verdict}`));
    const badge = element("span", { class: "badge", role: "img", "aria-label": SEVERITY_WORDS[severity] }, icon(severity));
    const head = element("button", { "aria-controls": `finding-${index}` }, badge, words);
    const body = element("div", { class: "details", id: `finding-${index}` }, ...detailsOf(finding));
    head.addEventListener("click", () => {
      open(index);
      choose(index);
    });
    onKeys(head, { ArrowUp: () => items[index - 1]?.head.focus(), ArrowDown: () => items[index + 1]?.head.focus() });
    return { head, body, item: element("li", { "data-severity": severity }, element("h2", {}, head), body) };
  });
  /** @param {number} chosen */
  const open = (chosen) =>
    items.forEach(({ head, body, item }, index) => {
      head.ariaExpanded = String(item.classList.toggle("open", index === chosen));
      body.hidden = index !== chosen;
    });
  open(first);
  return element("ul", { class: "findings" }, ...items.map(({ item }) => item));
}

/** @param {Finding} finding */
function detailsOf({ formula, explanation, assumptions, bounds, reason, logic, engine, seconds }) {
  /** @param {[string, string]} bound */
  const boundRow = ([place, bound]) => element("tr", {}, element("th", { scope: "row" }, place), element("td", {}, bound));
  const source = engine ? `${logic} · ${engine} · ${duration(seconds)}` : logic;
  return [
    formula !== null && element("code", {}, formula),
    ...explanation.map((sentence) => element("p", {}, sentence)),
    ...assumptions.map((clause) => element("p", { class: "assumption" }, element("b", {}, "Assumption: "), clause)),
    bounds.length > 0 && element("table", { "aria-label": "The most tokens in each place" }, ...bounds.map(boundRow)),
    element("p", { class: "source" }, reason && !explanation.includes(reason) && `${reason} · `, source),
  ];
}
