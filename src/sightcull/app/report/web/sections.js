// The headlines, and the sections with charts and tables.

const SWITCHES = {
  all: ["All culling", "Culling.OFF, which gets no cached shadows either"],
  frustum: ["Frustum", "drops what is outside the view"],
  hierarchy: ["Hierarchy", "decides for whole regions at once"],
  occlusion: ["Occlusion", "drops what is behind other things"],
  casters: ["Lights and casters", "drops those that cannot change the view"],
  shadow_cache: ["Shadow cache", "keeps the maps in which nothing moved"],
};

const objectsOf = (counts) => counts.drawn + counts.culled_frustum + counts.culled_occlusion;
const costOf = (costs) => costs.scene_ms + (costs.drawing_ms ?? 0);
const ratioOf = ({ on, off }) => `${fixed(costOf(off) / costOf(on), 1)}\u00d7`;
const noted = (name, note) => [name, html("small", {}, note)];

function showHeadlines({ result, means, switches, streamed, version }) {
  const objects = objectsOf(means);
  const headlines = [
    ["Median frame", time(result.median_ms), `99th percentile ${time(result.p99_ms)}`],
    ["Median cull", time(result.scene_ms), "to decide what to draw"],
    ["Objects culled", percent(objects - means.drawn, objects), `of ${count(objects)}, on average`],
    ["With culling off", ratioOf(switches.all), `the time to cull${result.adapter ? " and draw" : ""}`],
    streamed
      ? ["Peak memory", size(result.peak_bytes), `of a budget of ${size(result.memory_budget)}`]
      : ["Triangles", count(result.triangles), "in the median frame"],
  ];
  for (const [name, figure, note] of headlines) {
    const parts = [html("dt", {}, name), html("dd", { class: "figure" }, figure), html("dd", { class: "note" }, note)];
    find("#headlines").append(html("div", {}, ...parts));
  }
  find("#run").textContent = [
    `${counted(result.frames, "frame")} of ${result.size.join("\u00d7")}`,
    counted(result.nodes, "node"),
    counted(result.threads, "thread"),
    ...("occlusion" in result.ms ? [`occlusion: ${result.occlusion}`] : []),
    result.adapter ? `drawn by ${result.adapter}` : "not drawn: no graphics adapter",
  ].join(" \u00b7 ");
  find("#version").textContent = `Made by sightcull ${version}`;
  find("#warnings").hidden = !result.warnings.length;
  find("#warnings summary").textContent = counted(result.warnings.length, "warning");
  for (const line of result.warnings) find("#warnings ul").append(html("li", {}, html("bdi", {}, line)));
}

function showTimes({ result, stages }, tour) {
  const seriesOf = (names) =>
    names.map((name, place) => ({ name, color: `series-${place % 8}`, value: (frame) => frame.ms[name] }));
  const [deciding, drawing] = [seriesOf(["step", ...stages.scene]), seriesOf(stages.drawing)];
  const charts = find("#time-charts");
  frameChart(charts, tour, { title: "Stepping and culling", unit: "milliseconds", series: deciding });
  if (drawing.length) frameChart(charts, tour, { title: "Drawing", unit: "milliseconds", series: drawing });

  const parts = { step: "scene.step", scene: "scene.cull", ...(drawing.length && { drawing: "renderer.render" }) };
  const colorOf = (name) => ([...deciding, ...drawing].find((each) => each.name === name) ?? deciding[0]).color;
  tour.watch((frame) => {
    const line = (head, times, attributes) => row([head, ...times.map((ms) => fixed(ms, 2))], attributes);
    const timesOf = (name, median) => [median, result.stage_p99_ms[name], frame.ms[name]];
    const rows = Object.entries(parts).flatMap(([part, call]) => [
      line(call, timesOf(part, result[`${part}_ms`]), { class: "sum" }),
      ...stages[part].map((name) => line([swatch(colorOf(name)), name], timesOf(name, result.ms[name]))),
    ]);
    rows.push(line("whole frame", [result.median_ms, result.p99_ms, frame.ms.frame], { class: "sum" }));
    find("#time-table").replaceChildren(table(["milliseconds", "median", "p99", `frame ${frame.number}`], rows));
  });
}

function showRemoved({ means, switches, map }, tour) {
  const series = [
    { name: "drawn", color: "drawn", value: (frame) => frame.drawn },
    ...(map.flat ? [] : [{ name: "in the view", color: "occluded", value: (frame) => frame.culled_occlusion }]),
    { name: "in the scene", color: "outside", value: (frame) => frame.culled_frustum },
  ];
  const options = { title: "Objects left after each stage", unit: "objects (log scale)", height: 250 };
  frameChart(find("#removed-chart"), tour, { ...options, series, scale: logScale });

  const inView = means.drawn + means.culled_occlusion;
  const compared = (stage, key, what) => [stage, what, switches[stage]?.off[key], switches[stage]?.on[key]];
  const rows = [
    ["frustum", "objects", objectsOf(means), inView],
    ["occlusion", "objects", switches.occlusion && inView, means.drawn],
    compared("hierarchy", "tested", "bounds tests"),
    compared("casters", "lights", "lights"),
    compared("casters", "shadow_casters", "shadow casters"),
    compared("shadow_cache", "shadow_passes", "shadow passes"),
  ]
    .filter(([stage, , before]) => before || stage === "frustum")
    .map(([stage, what, before, after]) => {
      const share = [percent(before - after, before), bar([[Math.max(0, before - after), "series-4"]], before)];
      return row([noted(SWITCHES[stage][0], what), count(before), count(after), share]);
    });
  find("#removed-table").append(table(["stage", "before", "after", "removed"], rows));
}

function showSwitches({ switches, result }) {
  const parts = [{ name: "scene.cull", color: "series-3", key: "scene_ms" }];
  if (result.adapter) parts.push({ name: "renderer.render", color: "series-2", key: "drawing_ms" });
  find("#switches .legend").append(...legendItems(parts));
  const rows = Object.keys(SWITCHES)
    .filter((stage) => stage in switches)
    .map((stage) => {
      const sides = [switches[stage].on, switches[stage].off];
      const most = Math.max(...sides.map(costOf));
      const lines = (texts) => texts.map((text) => html("div", {}, text));
      return row([
        noted(...SWITCHES[stage]),
        lines(["on", "off"]),
        sides.map((costs) => bar(parts.map(({ key, color }) => [costs[key], color]), most)),
        lines(sides.map((costs) => time(costs.scene_ms))),
        lines(sides.map((costs) => time(costOf(costs)))),
        html("b", {}, ratioOf(switches[stage])),
      ]);
    });
  find("#switches-table").append(table(["stage", "", "", "scene.cull", "in all", "off/on"], rows));
}

function showMemory({ result, streamed }, tour) {
  const budget = size(result.memory_budget);
  if (!streamed) {
    find("#memory .note").textContent =
      `0 B of ${budget}. Only levels of detail count against the budget, and this scene has none.`;
    return;
  }
  const starved = Math.max(...tour.frames.map((frame) => frame.starved_models));
  find("#memory .note").textContent = [
    `Levels of detail peaked at ${size(result.peak_bytes)},`,
    `which is ${percent(result.peak_bytes, result.memory_budget)} of the budget of ${budget}.`,
    result.bytes_over_budget ? `The coarsest levels alone are ${size(result.bytes_over_budget)} over it.` : "",
    starved ? `Up to ${counted(starved, "model")} wanted a finer level than it had room for.` : "",
  ].join(" ");
  const [unit, each] = byteUnit(Math.max(result.memory_budget, result.peak_bytes));
  const series = [
    { name: "loaded", color: "series-2", value: (frame) => frame.resident_bytes / each },
    { name: "set aside for loads under way", color: "series-3", value: (frame) => frame.loading_bytes / each },
  ];
  const limit = { name: `budget: ${budget}`, value: (frame) => frame.memory_budget / each };
  frameChart(find("#memory-chart"), tour, { title: "Levels of detail", unit, series, limit });
}

function showNames({ names }) {
  find("#names").hidden = !names.length;
  const rows = names.map(({ name, objects, drawn, occluded, triangles }) =>
    row([
      name ? html("bdi", {}, name) : html("i", {}, "no name"),
      ...[objects, occluded, drawn, triangles].map(count),
      bar([[triangles, "drawn"]], names[0].triangles),
    ]),
  );
  find("#names-table").append(table(["name", "objects", "occluded", "drawn", "triangles", ""], rows));
}
