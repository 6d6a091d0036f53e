// The race as a timeline: when each engine had a core, and when it answered.

import { duration, element, notice } from "./dom.js";

/** @param {Net} net */
export function racePanel({ race, findings }) {
  if (race.length === 0) return notice("No engine had to run.");
  const answers = findings.filter(({ engine }) => race.some((lane) => lane.engine === engine));
  const end = Math.max(...race.flatMap(({ turns }) => turns.map(([, to]) => to)), ...answers.map((each) => each.seconds));

  /**
   * @param {HTMLElement} mark
   * @param {number} from
   * @param {number} [to]
   */
  const placed = (mark, from, to) => {
    mark.style.left = `${(100 * from) / end}%`;
    if (to !== undefined) mark.style.width = `${(100 * (to - from)) / end}%`;
    return mark;
  };
  /** @param {Lane} lane */
  const row = ({ engine, seconds, turns }) => {
    const won = answers.filter((answer) => answer.engine === engine);
    const bars = turns.map(([from, to]) =>
      placed(element("span", { class: "turn", title: `${duration(from)} to ${duration(to)}` }), from, to),
    );
    const marks = won.map(({ name, verdict, seconds, severity }) => {
      const title = `${name}: ${verdict}, after ${duration(seconds)}`;
      return placed(element("span", { class: "answer", "data-severity": severity, title }), seconds);
    });
    const label = `from ${duration(turns[0][0])} to ${duration(turns[turns.length - 1][1])}`;
    return element(
      "tr",
      { class: won.length > 0 ? "won" : "" },
      element("th", { scope: "row" }, engine),
      element("td", { class: "span" }, element("div", { class: "track", role: "img", "aria-label": label }, ...bars, ...marks)),
      element("td", { class: "number" }, duration(seconds)),
      element("td", {}, won.map((answer) => answer.name).join(", ")),
    );
  };

  const axis = element("div", { class: "track axis" }, ...ticks(end).map((at) => placed(element("span", {}, duration(at)), at)));
  const headings = ["Engine", axis, "Ran for", "Answered"].map((each) => element("th", { scope: "col" }, each));
  const caption = "The engines take turns on the cores. The first confident answer to a question wins; a diamond marks it.";
  const table = element(
    "table",
    {},
    element("caption", {}, caption),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...race.map(row)),
  );
  return element("div", { class: "race", tabindex: "0", role: "region", "aria-label": "The race" }, table);
}

/**
 * A few round times, from zero.
 * @param {number} end
 */
function ticks(end) {
  const unit = 10 ** Math.floor(Math.log10(end / 5));
  const step = unit * ([1, 2, 5].find((factor) => end / (unit * factor) <= 5) ?? 10);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, at) => at * step);
}
