// The chosen frame, its controls and those of the map, and the start.

const MS_A_PLAYED_FRAME = 250;

class Tour {
  constructor(frames) {
    Object.assign(this, { frames, index: 0, watchers: [] });
  }

  choose(index) {
    this.index = Math.max(0, Math.min(index, this.frames.length - 1));
    for (const watcher of this.watchers) watcher(this.frames[this.index]);
  }

  /** `watcher` is called now, and with each frame that is chosen. */
  watch(watcher) {
    this.watchers.push(watcher);
    watcher(this.frames[this.index]);
  }
}

function connectStepper(tour) {
  const slider = Object.assign(find("#slider"), { max: tour.frames.length - 1 });
  const times = tour.frames.map((frame) => frame.ms.frame);
  let timer = null;
  slider.oninput = () => tour.choose(slider.valueAsNumber);
  find("#previous").onclick = () => tour.choose(tour.index - 1);
  find("#next").onclick = () => tour.choose(tour.index + 1);
  find("#slowest").onclick = () => tour.choose(times.indexOf(Math.max(...times)));
  find("#play").onclick = ({ target }) => {
    clearInterval(timer);
    timer = timer ? null : setInterval(() => tour.choose((tour.index + 1) % times.length), MS_A_PLAYED_FRAME);
    target.textContent = timer ? "Pause" : "Play";
  };
  tour.watch((frame) => {
    slider.value = tour.index;
    find("#chosen").textContent = `Frame ${frame.number} \u00b7 ${time(frame.ms.frame)}`;
  });
}

function describeView({ map, result }, { counts, tests_occlusion }) {
  const names = { drawn: "drawn", ...(!map.flat && { occluded: "occluded" }), outside: "outside the view" };
  const series = Object.entries(names).map(([color, name]) => ({ color, name: `${count(counts[color])} ${name}` }));
  const camera = html("li", {}, `${map.flat ? "\u25cb" : "\u25ba"} the camera, its view and its path`);
  find("#map .legend").replaceChildren(...legendItems(series), camera);
  const rests = !map.flat && result.occlusion !== "off" && counts.drawn && !tests_occlusion;
  find("#map-note").textContent = [
    rests ? "Occlusion rests in this frame, because it had removed too little to pay." : "",
    map.flat ? "Each mark is a sprite or a tile; a tile layer counts as one object." : "Each mark is an object's box.",
  ].join(" ");
}

async function connectMap(data, tour) {
  const canvas = find("#map canvas");
  const map = new SceneMap(canvas, data.map, await decodedLayer(data.map.everything));
  const follow = find("#follow");
  const paint = () => map.view && map.paint();
  const moved = (move, follows = false) => (event) => {
    if (!map.view) return;
    follow.ariaPressed = follows;
    move(event);
    paint();
  };
  const showWhole = moved(() => map.fit(data.map.subject));
  follow.onclick = () => (follow.ariaPressed === "true" ? showWhole : moved(() => map.fitToView(), true))();
  find("#whole").onclick = showWhole;
  find("#zoom-in").onclick = moved(() => map.zoom(1.6));
  find("#zoom-out").onclick = moved(() => map.zoom(1 / 1.6));
  const pan = moved(({ movementX, movementY }) => map.pan(movementX, movementY));
  canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
  canvas.onpointermove = (event) => event.buttons === 1 && pan(event);
  const zoom = moved((event) => {
    event.preventDefault();
    map.zoom(Math.exp(Math.max(-0.3, Math.min(-event.deltaY / 100, 0.3))), [event.offsetX, event.offsetY]);
  });
  canvas.addEventListener("wheel", (event) => (event.ctrlKey || event.metaKey) && zoom(event), { passive: false });
  new ResizeObserver(paint).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").onchange = paint;

  tour.watch(async (frame) => {
    const view = data.map.views[tour.index];
    const [drawn, occluded] = await Promise.all([view.drawn, view.occluded].map(decodedLayer));
    if (view !== data.map.views[tour.index]) return; // another was chosen meanwhile
    Object.assign(map, { view, drawn, occluded });
    if (follow.ariaPressed === "true") map.fitToView();
    describeView(data, view);
    paint();
    canvas.dataset.frame = frame.number;
  });
}

const data = JSON.parse(find("#data").textContent);
const tour = new Tour(data.frames);
for (const show of [showHeadlines, showTimes, showRemoved, showSwitches, showMemory, showNames]) show(data, tour);
if (data.frames.length < data.result.frames) {
  const note = `The charts and the map show the slowest frame of each of ${data.frames.length} equal runs.`;
  find("#time .note").append(` ${note}`);
}
connectStepper(tour);
await connectMap(data, tour);
