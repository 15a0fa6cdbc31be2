// Chains drawn as lines through their Cα atoms, which can be turned with the mouse, a finger or the keys.
"use strict";

(() => {
  const LONGEST_STEP = 5; // Å between neighbours that are joined; a longer one is a break in the chain
  const KEY_TURN = Math.PI / 18;
  const KEY_ZOOM = 1.2;
  const CHAIN_COLOURS = 8; // --chain-0 and so on, in models.css
  const FAINT = 0.18;

  const minus = (a, b) => a.map((value, axis) => value - b[axis]);
  const times = (a, factor) => a.map((value) => value * factor);
  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
  const longest = (vectors) => vectors.reduce((best, one) => (dot(one, one) > dot(best, best) ? one : best));
  const unit = (a) => times(a, 1 / Math.hypot(...a));

  /** Right, up and towards the reader, with the chain's longest extent across the picture. */
  function broadside(offsets) {
    const right = unit(longest([[0.01, 0, 0], ...offsets]));
    const across = (one) => minus(one, times(right, dot(one, right)));
    const up = unit(longest([[0, 0.01, 0], [0, 0, 0.01], ...offsets].map(across)));
    return [right, up, cross(right, up)];
  }

  sitegen.Trace = class {
    #fingers = new Map();
    #lines = [];
    #marked = null;

    /** The name of a chain's colour. */
    static colourOf = (number) => `chain-${number % CHAIN_COLOURS}`;

    constructor(canvas) {
      this.canvas = canvas;
      canvas.onpointerdown = (event) => {
        canvas.setPointerCapture(event.pointerId);
        this.#fingers.set(event.pointerId, [event.clientX, event.clientY]);
      };
      canvas.onpointermove = (event) => this.#drag(event);
      canvas.onpointerup = canvas.onpointercancel = (event) => this.#fingers.delete(event.pointerId);
      canvas.onkeydown = (event) => this.#press(event);
      new ResizeObserver(() => this.draw()).observe(canvas);
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    }

    /** Centres the view on these points; null stands for a residue that has none. */
    frame(points) {
      const present = points.filter(Boolean);
      this.centre = [0, 1, 2].map((axis) => present.reduce((sum, point) => sum + point[axis], 0) / present.length);
      const offsets = present.map((point) => minus(point, this.centre));
      this.radius = Math.max(Math.hypot(...longest(offsets)), 8);
      this.firstAxes = broadside(offsets);
      this.reset();
    }

    /**
     * Each line is one chain, with `points`, a `width` and `colour(residue)`, the name of a colour in the style sheet.
     * Where two coincide, the one with more `lift`, in Å, is on top. To pick some out, make the others `faint`.
     */
    show(lines) {
      this.#lines = lines;
      this.draw();
    }

    mark(residue) {
      this.#marked = residue;
      this.draw();
    }

    reset() {
      this.axes = this.firstAxes;
      this.magnified = 1;
      this.draw();
    }

    zoom(steps) {
      this.magnified = Math.min(8, Math.max(0.2, this.magnified * KEY_ZOOM ** steps));
      this.draw();
    }

    turn(sideways, downwards) {
      const swing = (a, b, angle) => [
        minus(times(a, Math.cos(angle)), times(b, -Math.sin(angle))),
        minus(times(b, Math.cos(angle)), times(a, Math.sin(angle))),
      ];
      let [right, up, near] = this.axes;
      [right, near] = swing(right, near, sideways);
      [up, near] = swing(up, near, -downwards);
      this.axes = [right, up, near];
      this.draw();
    }

    #drag(event) {
      const before = this.#fingers.get(event.pointerId);
      if (!before) return;
      const now = [event.clientX, event.clientY];
      const other = [...this.#fingers.values()].find((finger) => finger !== before);
      this.#fingers.set(event.pointerId, now);
      const spread = (finger) => Math.max(1, Math.hypot(...minus(finger, other)));
      if (other) this.zoom(Math.log(spread(now) / spread(before)) / Math.log(KEY_ZOOM));
      else this.turn(...times(minus(now, before), 4 / this.canvas.clientHeight));
    }

    #press(event) {
      const action = {
        ArrowLeft: () => this.turn(-KEY_TURN, 0),
        ArrowRight: () => this.turn(KEY_TURN, 0),
        ArrowUp: () => this.turn(0, -KEY_TURN),
        ArrowDown: () => this.turn(0, KEY_TURN),
        "+": () => this.zoom(1),
        "=": () => this.zoom(1),
        "-": () => this.zoom(-1),
        Home: () => this.reset(),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    }

    /** Each residue owns the half of a step that is next to it, so that the half can have the residue's colour. */
    #strokes({ points, colour, width, lift = 0, faint = false }, project) {
      const strokes = [];
      points.forEach((point, at) => {
        if (!point) return;
        const half = (other) =>
          other && Math.hypot(...minus(other, point)) < LONGEST_STEP
            ? point.map((value, axis) => (value + other[axis]) / 2)
            : point;
        const path = [half(points[at - 1]), point, half(points[at + 1])].map(project);
        strokes.push({ path, colour: colour(at), width, faint, depth: path[1][2] + lift / this.radius });
      });
      return strokes;
    }

    draw() {
      const { canvas } = this;
      const [width, height] = [canvas.clientWidth, canvas.clientHeight];
      if (!width || !this.axes) return;
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      const pen = canvas.getContext("2d");
      const style = getComputedStyle(canvas);
      const scale = (0.5 * Math.min(width, height) * this.magnified) / this.radius;
      const project = (point) => {
        const [x, y, z] = this.axes.map((axis) => dot(axis, minus(point, this.centre)));
        return [width / 2 + x * scale, height / 2 - y * scale, Math.max(-1, Math.min(1, z / this.radius))];
      };
      const colours = {};
      const stroke = (colour, lineWidth, lineCap, globalAlpha = 1) => {
        colours[colour] ??= style.getPropertyValue(`--${colour}`);
        Object.assign(pen, { strokeStyle: colours[colour], lineWidth, lineCap, globalAlpha });
        pen.stroke();
      };
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.lineJoin = "round";
      const strokes = this.#lines.flatMap((line) => this.#strokes(line, project)).sort((a, b) => a.depth - b.depth);
      for (const { path, colour, width: plain, faint, depth } of strokes) {
        // What is nearer is drawn later, wider and stronger, with a margin that hides what passes behind it.
        const lineWidth = plain * Math.min(1.5, Math.max(0.5, scale / 8)) * (1 + 0.3 * depth);
        pen.beginPath();
        for (const [x, y] of path) pen.lineTo(x, y);
        if (faint) {
          stroke(colour, lineWidth, "butt", FAINT);
        } else {
          stroke("panel", lineWidth + 2, "butt");
          stroke(colour, lineWidth, "round", Math.min(1, 0.9 + 0.45 * depth));
        }
      }
      const marks = this.#lines.map((line) => line.points[this.#marked]).filter(Boolean).map(project);
      pen.beginPath();
      for (const [x, y] of marks) pen.lineTo(x, y);
      for (const [x, y] of marks) {
        pen.moveTo(x + 7, y);
        pen.arc(x, y, 7, 0, 2 * Math.PI);
      }
      stroke("ink", 1.5, "round");
    }
  };
})();
