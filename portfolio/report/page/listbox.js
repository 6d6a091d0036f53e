// A list in which one row is selected, by click or by the arrow keys.

import { element, onKeys, setAttributes } from "./dom.js";

let optionsMade = 0;

export class Listbox {
  /**
   * @param {string} label
   * @param {HTMLElement[]} rows Those of the class `heading` cannot be selected.
   * @param {(index: number) => void} choose Told the position among the rows that can.
   */
  constructor(label, rows, choose) {
    this.element = element("div", { class: "rows", role: "listbox", tabindex: "0", "aria-label": label }, ...rows);
    this.options = rows.filter((row) => !row.classList.contains("heading"));
    this.selected = 0;
    this.options.forEach((option, index) => {
      setAttributes(option, { role: "option", id: `option-${optionsMade++}`, "aria-selected": "false" });
      option.addEventListener("click", () => choose(index));
    });
    /** @param {number} index */
    const go = (index) => choose(Math.min(Math.max(index, 0), this.options.length - 1));
    onKeys(this.element, {
      ArrowUp: () => go(this.selected - 1),
      ArrowDown: () => go(this.selected + 1),
      PageUp: () => go(this.selected - 10),
      PageDown: () => go(this.selected + 10),
      Home: () => go(0),
      End: () => go(Infinity),
    });
    new ResizeObserver(() => this.scroll()).observe(this.element);
  }

  /** @param {number} index */
  select(index) {
    this.options[this.selected].ariaSelected = "false";
    this.options[index].ariaSelected = "true";
    this.element.setAttribute("aria-activedescendant", this.options[index].id);
    this.selected = index;
    this.scroll();
  }

  /** Moves the list alone, where `scrollIntoView` would move the page too. */
  scroll() {
    const { offsetTop, offsetHeight } = this.options[this.selected];
    const { scrollTop, clientHeight } = this.element;
    const lowest = offsetTop + 2 * offsetHeight - clientHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, lowest), offsetTop - offsetHeight);
  }
}

/**
 * @param {number} depth
 * @param {string} kind
 * @param {(Node | string)[]} children
 */
export function indentedRow(depth, kind, ...children) {
  const row = element("div", { class: `row ${kind}` }, ...children);
  row.style.setProperty("--depth", String(depth));
  return row;
}
