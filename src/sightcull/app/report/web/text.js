// Making elements and wording numbers. Strings only ever become text nodes, so no name can become markup.

const find = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const digits = (value, most = 3) => value.toLocaleString("en-US", { maximumSignificantDigits: most });
const fixed = (value, places) =>
  value.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
const count = (value) => (value < 10 ? digits(value, 2) : fixed(value, 0));
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const time = (ms) => `${ms < 10 ? fixed(ms, 2) : fixed(ms, ms < 100 ? 1 : 0)}\u00a0ms`;

function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return `${share > 99.9 && share < 100 ? ">99.9" : fixed(share, 1)}%`;
}

function byteUnit(bytes) {
  const units = [["TB", 1e12], ["GB", 1e9], ["MB", 1e6], ["kB", 1e3]];
  return units.find(([, size]) => bytes >= 0.9995 * size) ?? ["B", 1];
}

function size(bytes) {
  const [unit, each] = byteUnit(bytes);
  return `${digits(bytes / each)} ${unit}`;
}

const swatch = (color) => html("span", { class: "swatch", style: { background: `var(--${color})` } });
const legendItems = (series) => series.map(({ name, color }) => html("li", {}, swatch(color), name));

/** `parts` are pairs of an amount and a colour. `whole` is the amount that fills the bar. */
function bar(parts, whole) {
  const style = (amount, color) => ({ width: `${(100 * amount) / (whole || 1)}%`, background: `var(--${color})` });
  return html("div", { class: "bar" }, ...parts.map((part) => html("span", { style: style(...part) })));
}

/** A cell is a string, an element or a list of those. The first heads its row. */
function row([head, ...cells], attributes = {}) {
  const cell = (tag, content, more = {}) => html(tag, more, ...[content].flat());
  return html("tr", attributes, cell("th", head, { scope: "row" }), ...cells.map((each) => cell("td", each)));
}

function table(heads, rows) {
  const top = html("tr", {}, ...heads.map((head) => html("th", { scope: "col" }, head)));
  return html("table", {}, html("thead", {}, top), html("tbody", {}, ...rows));
}
