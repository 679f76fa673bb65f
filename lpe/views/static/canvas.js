// A tree to pan, zoom and collapse. Only what is near the window is in the document.

const MOST_DRAWN = 600;
const FAR = 0.25;
const LEGIBLE = 0.3;
const READABLE = 0.7;
const WIDE_TREE = 40;
const MARGIN = 22;
const MAP = { width: 140, height: 84 };

// The state of one tree in the explorer, which lasts while the user visits others.
class View {
  constructor(vertices, members = vertices.map((_, id) => id)) {
    this.vertices = vertices;
    this.members = members;
    this.children = new Map(members.map((id) => [id, []]));
    this.sizes = new Map(members.map((id) => [id, 1]));
    for (const id of members) this.children.get(vertices[id].parent)?.push(id);
    for (const id of [...members].reverse()) {
      const { parent } = vertices[id];
      if (parent != null) this.sizes.set(parent, this.sizes.get(parent) + this.sizes.get(id));
    }
    this.collapsed = new Set();
    this.selected = this.camera = this.lit = this.until = null;
    this.faded = this.absent = () => false;
  }

  // Leaves only the top of a wide tree open, so that the first sight of it says something.
  collapseWide() {
    const queue = this.members.filter((id) => this.vertices[id].parent == null);
    let leaves = queue.length;
    this.collapsed.clear();
    for (const id of queue) {
      const children = this.children.get(id);
      const more = Math.max(0, children.length - 1);
      if (more && leaves > 1 && leaves + more > 4) this.collapsed.add(id);
      else leaves += more;
      if (!this.collapsed.has(id)) for (const child of children) queue.push(child);
    }
    const top = new Set(queue);
    for (const id of this.members) {
      if (!top.has(id) && this.children.get(id).length > 1) this.collapsed.add(id);
    }
    return this;
  }

  expandTo(id) {
    for (let at = this.vertices[id].parent; at != null; at = this.vertices[at].parent) this.collapsed.delete(at);
  }

  shown() {
    const open = new Set([undefined]);
    return this.members.filter((id) => {
      const visible = open.has(this.vertices[id].parent) && !this.absent(id);
      if (visible && !this.collapsed.has(id)) open.add(id);
      return visible;
    });
  }
}

class Canvas {
  // `events` has `click(id)`, `select(id)` and `open(id)`.
  constructor(events) {
    this.events = events;
    this.world = svg("g");
    this.surface = svg("svg", { class: "lpe-surface" }, this.world);
    this.mapDots = svg("path", { class: "lpe-dots" });
    this.mapWindow = svg("rect", { class: "lpe-window" });
    this.map = svg("svg", { class: "lpe-map", ...MAP, pointerdown: (e) => this.jump(e), pointermove: (e) => this.jump(e) },
      this.mapDots, this.mapWindow);
    this.element = html("div", {
      class: "lpe-canvas", tabindex: 0, "aria-label": "Tree. Arrow keys move, Enter opens, Space collapses.",
      "data-lm-suppress-shortcuts": "true", keydown: (event) => this.key(event),
    }, this.surface);
    this.surface.addEventListener("pointerdown", (event) => this.press(event));
    this.surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.observer = new ResizeObserver(() => this.view && (this.view.moved ? this.move() : this.home()));
    this.observer.observe(this.element);
  }

  get size() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  // From far away a wide tree would be a mere line, so its height stops shrinking.
  stretch(k) {
    return Math.max(k, Math.min(FAR, (this.size[1] - 2 * MARGIN) / this.layout.bottom));
  }

  show(scene, view) {
    [this.scene, this.view, this.shapes] = [scene, view, new Shapes(scene)];
    this.arrange();
    if (view.moved) this.move(true);
    else this.home();
  }

  arrange() {
    const layout = (this.layout = new Layout(this.view.vertices, this.view.shown(), this.scene.metrics));
    this.routes = new Map();
    const dots = new Set([...layout.boxes.values()].map((box) => `M${this.onMap(box.x, box.y + box.height / 2).map(Math.round)}h0.1`));
    this.mapDots.setAttribute("d", [...dots].join(""));
  }

  // Lays the tree out again, and keeps one vertex where it is on the screen.
  rearrange(anchor) {
    const before = this.layout.boxes.get(anchor);
    this.arrange();
    const [after, camera] = [this.layout.boxes.get(anchor), this.view.camera];
    if (before && after) {
      camera.x += (before.x - after.x) * camera.k;
      camera.y += (before.y - after.y) * this.stretch(camera.k);
    }
    this.move(true);
  }

  toggle(id) {
    if (!this.view.collapsed.delete(id) && this.view.children.get(id).length) this.view.collapsed.add(id);
    this.view.moved = true;
    this.rearrange(id);
  }

  fit(least = 0) {
    const [[width, height], { left, right, bottom }] = [this.size, this.layout];
    const whole = Math.min(1.1, (width - MARGIN) / (right - left), (height - 2 * MARGIN) / bottom);
    const k = Math.max(whole, least, 1e-4);
    const middle = (right - left) * k <= width * 1.15 ? (left + right) / 2 : this.layout.rows[0][0].x;
    this.view.camera = { k, x: width / 2 - middle * k, y: Math.max(MARGIN, (height - bottom * this.stretch(k)) / 2.6) };
    this.move(true);
  }

  // A small tree shows its whole width, even in small print.
  home() {
    const across = (this.size[0] - MARGIN) / (this.layout.right - this.layout.left);
    this.fit(this.view.members.length > WIDE_TREE ? READABLE : Math.min(READABLE, Math.max(across, LEGIBLE)));
    const focus = this.view.selected;
    if (focus != null && this.size[0]) this.reveal(focus);
  }

  // Moves only if the vertex is not wholly in the window.
  reveal(id) {
    if (!this.layout.boxes.has(id)) {
      this.view.expandTo(id);
      this.arrange();
    }
    const [box, camera, [width, height]] = [this.layout.boxes.get(id), this.view.camera, this.size];
    if (camera.k < FAR) return this.centre(box, READABLE);
    const shift = (from, to, room) => (from < 0 || to > room ? Math.max(MARGIN - from, (room - from - to) / 2) : 0);
    const [x, y] = [camera.x + box.x * camera.k, camera.y + box.y * camera.k];
    camera.x += shift(x - (box.reach / 2) * camera.k, x + (box.reach / 2) * camera.k, width);
    camera.y += shift(y - box.label * camera.k, y + box.height * camera.k, height);
    return this.move(true);
  }

  centre(box, k) {
    const [width, height] = this.size;
    this.view.camera = { k, x: width / 2 - box.x * k, y: height / 2 - box.y * this.stretch(k) };
    this.view.moved = true;
    this.move(true);
  }

  nearest(place) {
    const away = (box) => Math.hypot(...place(box));
    return [...this.layout.boxes.values()].reduce((a, b) => (away(b) < away(a) ? b : a));
  }

  zoom(factor, [x, y] = this.size.map((length) => length / 2)) {
    const { camera } = this.view;
    const ratio = Math.min(3, Math.max(1e-4, camera.k * factor)) / camera.k;
    const upright = this.stretch(camera.k * ratio) / this.stretch(camera.k);
    Object.assign(camera, { k: camera.k * ratio, x: x - (x - camera.x) * ratio, y: y - (y - camera.y) * upright });
    this.view.moved = true;
    this.move();
  }

  pan(dx, dy) {
    this.view.camera.x += dx;
    this.view.camera.y += dy;
    this.view.moved = true;
    this.move();
  }

  move(redraw = false) {
    const [{ x, y, k }, [width, height], { layout, drawn }] = [this.view.camera, this.size, this];
    const ky = this.stretch(k);
    this.world.setAttribute("transform", `translate(${x},${y}) scale(${k},${ky})`);
    const [left, top, right, bottom] = [-x / k, -y / ky, (width - x) / k, (height - y) / ky];
    const clamp = ([a, b]) => [Math.min(MAP.width - 4, Math.max(1, a)), Math.min(MAP.height - 4, Math.max(1, b))];
    const [from, to] = [clamp(this.onMap(left, top)), clamp(this.onMap(right, bottom))];
    fill(this.mapWindow, { x: from[0], y: from[1], width: to[0] - from[0] + 3, height: to[1] - from[1] + 3 }, []);
    const small = (layout.right - layout.left) * k < 1.6 * width && layout.bottom * k < 1.6 * height;
    this.map.style.display = small ? "none" : "";
    const covered = drawn && drawn.left <= left && right <= drawn.right && drawn.top <= top &&
      bottom <= drawn.bottom && k < drawn.k * 1.3 && k < FAR === drawn.k < FAR;
    if (covered && !redraw) return;
    const [dx, dy] = [(right - left) / 2, (bottom - top) / 2];
    this.drawn = { k, left: left - dx, right: right + dx, top: top - dy, bottom: bottom + dy };
    this.draw();
  }

  draw() {
    const { layout, view, shapes, drawn } = this;
    const born = [...layout.boxes.values()].filter((box) => view.until == null || box.id <= view.until);
    const near = (a, b) => Math.max(a.x + a.reach, b.x + b.reach) > drawn.left &&
      Math.min(a.x - a.reach, b.x - b.reach) < drawn.right &&
      Math.max(a.y + a.height, b.y + b.height) > drawn.top && Math.min(a.y - a.label, b.y - b.label) < drawn.bottom;
    const reached = born.filter((box) => near(box, box.parent ?? box));
    const boxes = reached.filter((box) => near(box, box));
    if (drawn.k < FAR || boxes.length > MOST_DRAWN) {
      refill(this.world, shapes.outline(layout, reached, view.vertices));
      return;
    }
    const state = (id) => (view.lit?.has(id) ? " lpe-lit" : view.lit || view.faded(id) ? " lpe-faded" : "");
    const edges = reached.filter((box) => box.parent).map((box) => {
      const { edge, label } = view.vertices[box.id];
      return shapes.stroke(layout.edge(box), edge, !label.length, { class: `lpe-edge${state(box.id)}` });
    });
    let folds = born.filter((box) => layout.boxes.has(view.vertices[box.id].link));
    if (folds.length > this.scene.metrics.MOST_LINKS) folds = folds.filter((box) => box.id === view.selected);
    const links = folds.map((box) => {
      if (!this.routes.has(box)) this.routes.set(box, layout.link(box, layout.boxes.get(view.vertices[box.id].link)));
      const chosen = box.id === view.selected ? " lpe-lit" : state(box.id);
      return shapes.stroke(this.routes.get(box), "fold", true, { class: `lpe-link${chosen}` });
    });
    const nodes = boxes.map((box) => {
      const vertex = view.vertices[box.id];
      const hidden = view.collapsed.has(box.id) ? view.sizes.get(box.id) - 1 : 0;
      const classes = `lpe-vertex${state(box.id)}${box.id === view.selected ? " lpe-selected" : ""}`;
      return svg("g", { class: classes, "data-id": box.id, "data-kind": vertex.kind },
        shapes.box(vertex, box),
        view.children.get(box.id).length > 0 && view.until == null && shapes.handle(box, hidden));
    });
    const last = (edge) => edge.classList.contains("lpe-lit");
    refill(this.world, links, edges.sort((a, b) => last(a) - last(b)), nodes);
  }

  onMap(x, y) {
    const { left, right, bottom } = this.layout;
    return [6 + ((x - left) / (right - left || 1)) * (MAP.width - 12), 6 + (y / (bottom || 1)) * (MAP.height - 12)];
  }

  // Goes to the vertex nearest to a point of the map: most of a large tree is empty space.
  jump(event) {
    if (!event.buttons) return;
    const frame = this.map.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    this.centre(this.nearest((box) => this.onMap(box.x, box.y).map((at, i) => at - [x, y][i])), this.view.camera.k);
  }

  // Far away no vertex can be picked, so a click goes down to the nearest.
  dive(event) {
    const [frame, { x, y, k }] = [this.surface.getBoundingClientRect(), this.view.camera];
    const [dx, dy, ky] = [frame.left + x - event.clientX, frame.top + y - event.clientY, this.stretch(k)];
    this.centre(this.nearest((box) => [box.x * k + dx, box.y * ky + dy]), 0.85);
  }

  press(down) {
    if (down.button) return;
    const handle = down.target.closest("[data-toggle]");
    const vertex = down.target.closest("[data-id]");
    const gesture = new AbortController();
    let [last, dragged] = [down, false];
    const on = (name, listener) => this.surface.addEventListener(name, listener, { signal: gesture.signal });
    this.surface.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 4;
      if (!dragged) return;
      this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    });
    on("pointercancel", () => gesture.abort());
    on("pointerup", () => {
      gesture.abort();
      if (dragged) return;
      if (this.view.camera.k < FAR) this.dive(down);
      else if (handle) this.toggle(Number(handle.dataset.toggle));
      else this.events.click(vertex && Number(vertex.dataset.id));
    });
  }

  // A plain wheel scrolls the notebook, until the tree has been clicked.
  wheel(event) {
    const frame = this.surface.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey) {
      const turn = Math.max(-40, Math.min(40, event.deltaY));
      this.zoom(Math.exp(-turn / 160), [event.clientX - frame.left, event.clientY - frame.top]);
    } else if (this.element.matches(":focus") && this.map.style.display !== "none") {
      this.pan(-event.deltaX, -event.deltaY);
    } else return;
    event.preventDefault();
  }

  key(event) {
    const box = this.layout.boxes.get(this.view.selected);
    const row = box ? [...this.layout.rows[box.row]].sort((a, b) => a.x - b.x) : [];
    const moves = {
      ArrowUp: box?.parent, ArrowDown: box?.children[0],
      ArrowLeft: row[row.indexOf(box) - 1], ArrowRight: row[row.indexOf(box) + 1],
    };
    if (event.key in moves) {
      const next = box ? moves[event.key] : this.layout.rows[0]?.[0];
      if (next && next.id <= (this.view.until ?? Infinity)) this.events.select(next.id);
    } else if (event.key === "Enter" && box && !event.shiftKey) this.events.open(box.id);
    else if (event.key === " " && box) this.toggle(box.id);
    else if (event.key === "+" || event.key === "-") this.zoom(event.key === "+" ? 1.25 : 0.8);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
