// The scene from above. A layer has shapes for its largest rectangles, and a picture of the rest.

const FRAME = { left: 70, right: 1, top: 1, bottom: 38 };

const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

async function decodedLayer({ shapes, picture }) {
  const rects = [];
  if (shapes) {
    const steps = new DataView(bytesOf(shapes.bytes).buffer);
    const at = (place) => shapes.corner[place % 2] + shapes.step * steps.getUint16(2 * place, true);
    for (let place = 0; place < steps.byteLength / 2; place += 4) rects.push([0, 1, 2, 3].map((n) => at(place + n)));
  }
  return { rects, picture, bitmap: picture && (await createImageBitmap(new Blob([bytesOf(picture.bytes)]))) };
}

/** Andrew's monotone chain. */
function convexHull(points) {
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

class SceneMap {
  constructor(canvas, plan, everything) {
    Object.assign(this, { canvas, plan, everything, pen: canvas.getContext("2d") });
    this.stencil = html("canvas").getContext("2d");
    this.fit(plan.subject);
  }

  /** The window is kept in the scene's units, so that it follows the canvas's size. */
  fit(points) {
    const ranges = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [low, high] = [Math.min, Math.max].map((pick) => ranges.map((values) => pick(...values)));
    const [[left, top], [right, bottom]] = this.plan.subject;
    this.least = (Math.max(right - left, bottom - top) || 1) / 1e4;
    this.middle = [0, 1].map((axis) => (low[axis] + high[axis]) / 2);
    this.extent = [0, 1].map((axis) => 1.08 * Math.max(high[axis] - low[axis], 100 * this.least));
  }

  /** To the camera and to what it drew, without what is so large that its middle tells nothing. */
  fitToView() {
    const { rects, picture, bitmap } = this.drawn;
    const points = [this.view.eye, ...rects.map(([x, y, right, bottom]) => [(x + right) / 2, (y + bottom) / 2])];
    if (picture) {
      const [x, y] = picture.corner;
      points.push([x, y], [x + bitmap.width * picture.step, y + bitmap.height * picture.step]);
    }
    this.fit(this.plan.flat ? this.view.corners : points.length > 2 ? points : [...points, ...this.plan.subject]);
    this.extent = this.extent.map((side) => 1.4 * side);
  }

  get area() {
    const { clientWidth, clientHeight } = this.canvas;
    return [Math.max(1, clientWidth - FRAME.left - FRAME.right), Math.max(1, clientHeight - FRAME.top - FRAME.bottom)];
  }

  /** What is at `pixel` stays there. */
  zoom(factor, pixel = this.centre) {
    const longest = Math.max(...this.extent) / factor;
    if (factor > 1 ? longest < this.least : longest > 1e6 * this.least) return;
    this.pan(...[0, 1].map((axis) => (this.centre[axis] - pixel[axis]) * (1 - 1 / factor)));
    this.extent = this.extent.map((side) => side / factor);
  }

  pan(right, down) {
    this.middle = [this.middle[0] - right / this.scale, this.middle[1] - down / this.scale];
  }

  place(point) {
    return [0, 1].map((axis) => this.centre[axis] + (point[axis] - this.middle[axis]) * this.scale);
  }

  color(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  paint() {
    const { canvas, pen } = this;
    const [width, height] = this.area;
    this.scale = Math.min(width / this.extent[0], height / this.extent[1]);
    this.centre = [FRAME.left + width / 2, FRAME.top + height / 2];
    for (const each of [pen, this.stencil]) {
      each.canvas.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
      each.canvas.height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
      each.scale(devicePixelRatio, devicePixelRatio);
    }
    this.paintAxes(width, height);
    pen.beginPath();
    pen.rect(FRAME.left, FRAME.top, width, height);
    pen.clip();
    this.paintLayer(this.everything, "outside", 0.5);
    this.paintLayer(this.occluded, "occluded", 0.7);
    this.paintLayer(this.drawn, "drawn", 1);
    this.paintPath();
    this.paintCamera(width, height);
  }

  paintAxes(width, height) {
    const { pen } = this;
    const step = roundStep(76 / this.scale);
    const ticks = (axis, length) =>
      multiples(step, ...[-1, 1].map((way) => this.middle[axis] + (way * length) / 2 / this.scale));
    const [across, down] = this.plan.flat ? ["x (pixels)", "y (pixels)"] : ["x (m)", "z (m)"];
    Object.assign(pen, { font: "12px system-ui, sans-serif", fillStyle: this.color("soft"), textAlign: "center" });
    pen.strokeStyle = this.color("rule");
    pen.beginPath();
    pen.rect(FRAME.left, FRAME.top, width, height);
    for (const tick of ticks(0, width - 30)) {
      const [x] = this.place([tick, 0]);
      pen.rect(x, FRAME.top + height, 0, 4);
      pen.fillText(digits(tick, 12), x, FRAME.top + height + 17, 72);
    }
    pen.fillText(across, this.centre[0], FRAME.top + height + 34);
    pen.textAlign = "right";
    for (const tick of ticks(1, height - 12)) {
      const [, y] = this.place([0, tick]);
      pen.rect(FRAME.left - 4, y, 4, 0);
      pen.fillText(digits(tick, 12), FRAME.left - 7, y + 4, FRAME.left - 24);
    }
    pen.stroke();
    pen.save();
    pen.textAlign = "center";
    pen.rotate(-Math.PI / 2);
    pen.fillText(down, -this.centre[1], 12);
    pen.restore();
  }

  /** The marks are made in black on the stencil, and then take their colour from the theme. */
  paintLayer({ rects, picture, bitmap }, color, lineWidth) {
    const { stencil, canvas, pen } = this;
    const all = [0, 0, canvas.clientWidth, canvas.clientHeight];
    Object.assign(stencil, { globalCompositeOperation: "source-over", imageSmoothingQuality: "high", lineWidth });
    stencil.clearRect(...all);
    if (picture) {
      const pixel = picture.step * this.scale;
      stencil.imageSmoothingEnabled = pixel < 3;
      stencil.drawImage(bitmap, ...this.place(picture.corner), bitmap.width * pixel, bitmap.height * pixel);
    }
    for (const [left, top, right, bottom] of rects) {
      const [x, y] = this.place([left, top]);
      const sides = [right - left, bottom - top].map((side) => Math.max(side * this.scale, lineWidth));
      const width = Math.min(...sides);
      stencil.globalAlpha = width < 12 ? 0.25 : width < 80 ? 0.05 : 0; // floors must not hide what stands on them
      stencil.fillRect(x, y, ...sides);
      stencil.globalAlpha = 1;
      stencil.strokeRect(x, y, ...sides);
    }
    Object.assign(stencil, { globalCompositeOperation: "source-in", fillStyle: this.color(color) });
    stencil.fillRect(...all);
    pen.drawImage(stencil.canvas, ...all);
  }

  trace(points) {
    this.pen.beginPath();
    for (const point of points) this.pen.lineTo(...point);
  }

  paintPath() {
    const { pen, plan } = this;
    const eyes = plan.views.map((view) => this.place(view.eye));
    const index = plan.views.indexOf(this.view);
    pen.fillStyle = pen.strokeStyle = this.color("ink");
    pen.setLineDash([3, 4]);
    for (const [part, alpha] of [[eyes, 0.13], [eyes.slice(Math.max(0, index - 9), index + 1), 0.7]]) {
      pen.globalAlpha = alpha;
      this.trace(part);
      pen.stroke();
    }
    pen.setLineDash([]);
    pen.beginPath();
    for (const [x, y] of eyes) pen.roundRect(x - 2, y - 2, 4, 4, 2);
    pen.fill();
    pen.globalAlpha = 1;
  }

  /** A camera that is off the map shows hollow, at the edge. */
  paintCamera(width, height) {
    const { pen, view } = this;
    const stroke = () => {
      for (const [color, lineWidth] of [["card", 4], ["ink", 1.5]]) {
        Object.assign(pen, { strokeStyle: this.color(color), lineWidth, lineJoin: "round" }).stroke();
      }
    };
    this.trace(convexHull(view.corners).map((point) => this.place(point)));
    pen.closePath();
    stroke();
    const eye = this.place(view.eye);
    const away = Math.max(...[width, height].map((side, n) => Math.abs(eye[n] - this.centre[n]) / (side / 2 - 12)));
    pen.translate(...eye.map((at, axis) => this.centre[axis] + (at - this.centre[axis]) / Math.max(1, away)));
    if (!view.ahead) {
      pen.beginPath();
      pen.arc(0, 0, 9, 0, 2 * Math.PI); // a ring, since a 2D view may be smaller than it
      return stroke();
    }
    if (Math.hypot(...view.ahead) > 1e-3) {
      pen.rotate(Math.atan2(view.ahead[1], view.ahead[0]));
      this.trace([[10, 0], [-7, 7], [-3, 0], [-7, -7]]);
    } else {
      this.trace([[6, 0], [0, 6], [-6, 0], [0, -6]]);
    }
    pen.closePath();
    pen.fillStyle = this.color(away > 1 ? "card" : "ink");
    stroke();
    pen.fill();
  }
}
