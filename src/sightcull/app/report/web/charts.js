// Charts with a column for each frame. All show the chosen frame, and a click chooses another.

const MARGIN = { left: 58, right: 8, top: 10, bottom: 38 };

/** The least of 1, 2 and 5 times a power of ten that is not below `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  const length = Math.min(Math.floor(to / step) - first + 1, 100);
  return Array.from({ length }, (_, index) => (first + index) * step + 0);
}

function linearScale(most) {
  const step = roundStep((most || 1) / 5);
  const top = step * Math.ceil((most || 1) / step);
  return { ticks: multiples(step, 0, top + step / 2), share: (value) => value / top };
}

/** One is a little above the foot, so that it differs from none. */
function logScale(most) {
  const top = Math.max(1, Math.ceil(Math.log10(most || 1)));
  const share = (value) => (value ? (Math.log10(value) + 0.3) / (top + 0.3) : 0);
  return { ticks: multiples(1, 0, top).map((power) => 10 ** power), share };
}

/**
 * Each of `series` has a name, a colour and a function from a frame to its value. They are stacked in order.
 * `limit` is the same for a dashed line.
 */
function frameChart(parent, tour, { title, unit, series, height = 210, scale = linearScale, limit }) {
  const picture = svg("svg", { height, role: "img", "aria-label": `${title}, in ${unit}, for each frame` });
  parent.append(html("h3", {}, title), html("ul", { class: "legend" }, ...legendItems(series)), picture);
  const { frames } = tour;
  const stacks = frames.map((frame) => series.map((each) => each.value(frame)));
  const most = limit ? Math.max(...frames.map(limit.value)) : 0;
  const { ticks, share } = scale(Math.max(most, ...stacks.map(sum)));
  const foot = height - MARGIN.bottom;
  const y = (value) => foot - share(value) * (foot - MARGIN.top);
  const cursor = svg("rect", { class: "cursor", y: 0, height: foot + 5 });
  let pitch = 0;
  const x = (index) => MARGIN.left + index * pitch;

  function axes(right) {
    const label = (text, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, text);
    const short = (value) => value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
    const every = roundStep(Math.max(1, 56 / pitch));
    return [
      ...ticks.flatMap((tick) => [
        svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
        label(short(tick), { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }),
      ]),
      ...multiples(every, 0, frames.length - 1).map((index) =>
        label(frames[index].number, { x: x(index + 0.5), y: foot + 17 }),
      ),
      label("frame", { x: (MARGIN.left + right) / 2, y: height - 4 }),
      label(unit, { transform: `translate(12 ${(MARGIN.top + foot) / 2}) rotate(-90)` }),
    ];
  }

  function columns(layer) {
    const gap = pitch > 4 ? 1 : 0;
    const outlines = stacks.map((stack, index) => {
      const below = sum(stack.slice(0, layer));
      return `M${x(index)} ${y(below)}V${y(below + stack[layer])}h${pitch - gap}V${y(below)}z`;
    });
    return svg("path", { d: outlines.join(""), style: { fill: `var(--${series[layer].color})` } });
  }

  function dashes(right) {
    const line = frames.map((frame, index) => `${x(index)} ${y(limit.value(frame))}h${pitch}`).join("L");
    const place = { x: right - 2, y: y(limit.value(frames.at(-1))) + 15, "text-anchor": "end" };
    return [svg("path", { class: "limit", d: `M${line}`, fill: "none" }), svg("text", place, limit.name)];
  }

  function mark() {
    filled(cursor, { x: x(tour.index) - 1.5, width: pitch + 2 }, []);
  }

  new ResizeObserver(() => {
    const right = Math.max(parent.clientWidth - MARGIN.right, MARGIN.left + 1);
    pitch = (right - MARGIN.left) / frames.length;
    const layers = series.map((_, layer) => columns(layer));
    picture.replaceChildren(...axes(right), cursor, ...layers, ...(limit ? dashes(right) : []));
    mark();
  }).observe(parent);
  tour.watch(mark);

  const choose = (event) => {
    const across = event.clientX - picture.getBoundingClientRect().left;
    if (event.buttons === 1) tour.choose(Math.floor((across - MARGIN.left) / pitch));
  };
  picture.addEventListener("pointerdown", choose);
  picture.addEventListener("pointermove", choose);
}
