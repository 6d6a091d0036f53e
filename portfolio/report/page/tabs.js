// Tabs, whose panels are built when they are first shown.

import { element, fill, onKeys } from "./dom.js";

export class Tabs {
  /** @param {Record<string, () => HTMLElement>} builders By the tab's name. */
  constructor(builders) {
    this.builders = builders;
    this.names = Object.keys(builders);
    this.current = this.names[0];
    /** @type {Map<string, HTMLElement>} */
    this.built = new Map();
    this.tabs = this.names.map((name, at) => {
      const tab = element("button", { role: "tab", id: `tab-${at}`, "aria-controls": "tabpanel" }, name);
      tab.addEventListener("click", () => this.open(name));
      return tab;
    });
    const list = element("div", { role: "tablist", "aria-label": "Views" }, ...this.tabs);
    /** @param {number} offset */
    const shift = (offset) => this.enter(this.names[(this.names.indexOf(this.current) + offset) % this.names.length]);
    onKeys(list, { ArrowRight: () => shift(1), ArrowLeft: () => shift(this.names.length - 1) });
    this.panel = element("div", { role: "tabpanel", id: "tabpanel" });
    this.element = element("section", { class: "views", "aria-label": "The net and its behaviour" }, list, this.panel);
    this.open(this.current);
  }

  /** @param {string} name */
  open(name) {
    this.current = name;
    this.tabs.forEach((tab, at) => {
      tab.ariaSelected = String(this.names[at] === name);
      tab.tabIndex = this.names[at] === name ? 0 : -1;
    });
    const panel = this.built.get(name) ?? this.builders[name]();
    this.built.set(name, panel);
    this.panel.setAttribute("aria-labelledby", `tab-${this.names.indexOf(name)}`);
    fill(this.panel, [panel]);
  }

  /**
   * Opens the tab, and gives it the keyboard.
   * @param {string} name
   */
  enter(name) {
    this.open(name);
    this.tabs[this.names.indexOf(name)].focus();
  }

  /** @param {string[]} names Their panels are out of date. */
  forget(...names) {
    names.forEach((name) => this.built.delete(name));
  }
}
