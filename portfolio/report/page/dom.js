// Building the page. Text only ever enters it as text nodes and attribute values, never as markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  setAttributes(made, attributes);
  fill(made, children);
  return made;
}

/**
 * @param {Element} target
 * @param {Record<string, string>} attributes
 */
export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** Outlines on a grid of 16 by 16. */
const ICONS = {
  first: "M4 3v10M12 3 7 8l5 5",
  back: "M10 3 5 8l5 5",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10M10.5 3v10",
  next: "m6 3 5 5-5 5",
  last: "M12 3v10M4 3l5 5-5 5",
  more: "M3 8h10M8 3v10",
  less: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  theme: "M8 2a6 6 0 1 0 6 6 4.5 4.5 0 0 1-6-6z",
  failure: "m5 5 6 6M11 5l-6 6",
  undecided: "M5.8 6.2a2.2 2.2 0 1 1 3.2 2c-.7.4-1 .7-1 1.3M8 12v.01",
  information: "M8 7.5V12M8 4.3v.01",
  fine: "m4 8.5 2.8 2.7L12 5.3",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  setAttributes(svg, { class: `icon ${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" });
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {keyof typeof ICONS} [symbol] Shown in place of the label.
 */
export function button(label, action, symbol) {
  const made = symbol
    ? element("button", { class: "square", "aria-label": label, title: label }, icon(symbol))
    : element("button", {}, label);
  made.addEventListener("click", () => made.ariaDisabled === "true" || action());
  return made;
}

/**
 * Unlike `disabled`, this does not take the keyboard's focus away.
 * @param {HTMLElement} control
 * @param {boolean} usable
 */
export function enable(control, usable) {
  control.ariaDisabled = String(!usable);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 */
export function menu(label, options, choose) {
  const made = element("select", { "aria-label": label }, ...options.map((each) => element("option", {}, each)));
  made.addEventListener("change", () => choose(made.selectedIndex));
  return made;
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions By the key's name.
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

/**
 * @param {number | bigint} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 1 ? `${Number((seconds * 1000).toPrecision(2))} ms` : `${Number(seconds.toPrecision(3))} s`;
}

/** @param {string} text */
export function notice(text) {
  return element("p", { class: "notice" }, text);
}
