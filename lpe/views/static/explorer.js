// The explorer: the global tree, the local trees, the replay, and the origins of residual clauses.

class Explorer {
  // `host` has `height`, and if there is a kernel, `ask(question)`, which gives a promise.
  constructor(parent, host) {
    this.host = host;
    this.canvas = new Canvas({
      click: (id) => (this.vertex(id)?.kind === "version" && this.view.until == null ? this.enter(id) : this.select(id)),
      select: (id) => this.select(id, true),
      open: (id) => this.enter(id),
    });
    this.crumbs = html("nav", { class: "lpe-crumbs" });
    this.details = html("aside", { class: "lpe-details", "aria-live": "polite" });
    this.replay = html("div", { class: "lpe-replay" });
    this.listings = html("div", { class: "lpe-listings" });
    this.undo = button("↶ Undo", "Take back the last choice", () => host.ask({ action: "undo", node: this.node }));
    this.finder = new Finder(this);
    const tools = html("div", { class: "lpe-tools" }, this.undo,
      button("Expand all", "Expand every subtree", () => this.expand(true)),
      button("Collapse", "Show only the top of the tree", () => this.expand(false)),
      button("−", "Zoom out", () => this.canvas.zoom(0.8)),
      button("+", "Zoom in", () => this.canvas.zoom(1.25)),
      button("Fit", "Fit the whole tree", () => { this.view.moved = true; this.canvas.fit(); }));
    this.element = html("div", { class: "lpe lpe-explorer tex2jax_ignore mathjax_ignore", style: `--height:${host.height}px` },
      html("header", {}, this.crumbs, this.finder.element, tools),
      html("div", { class: "lpe-stage" }, this.canvas.element, html("div", { class: "lpe-side" }, this.details, this.canvas.map)),
      this.replay, this.listings);
    parent.append(this.element);
  }

  get view() {
    return this.canvas.view;
  }

  // The number of the node whose local tree is on show, or null.
  get node() {
    return typeof this.place === "number" ? this.place : null;
  }

  vertex(id) {
    return this.view.vertices[id];
  }

  async show(scene) {
    this.scene = scene;
    this.views = new Map();
    this.origin = this.problem = this.rest = null;
    this.finder.clear();
    this.undo.hidden = !(scene.manual && this.host.ask);
    this.undo.disabled = !scene.manual?.moves;
    this.source = new Listing("Source", "click a clause to see where it is used", scene.source, scene.clauses, (at) => this.showUses(at));
    const hint = scene.traced?.length ? "click a clause to see where it comes from" : "";
    this.residual = scene.residual &&
      new Listing("Residual", hint, scene.residual, scene.traced, (at) => this.trace(at));
    refill(this.listings, this.residual?.element, this.source.element);
    this.makeReplay();
    await this.visit(scene.start ?? "global");
    if (scene.select == null) return;
    if (this.view.children.has(scene.select)) this.select(scene.select, true);
    else await this.replayAt?.(scene.select);
    // That was no move of the user's, and the canvas may not have its size yet.
    this.view.moved = false;
    this.canvas.home();
  }

  async part(name) {
    const { parts } = this.scene;
    try {
      if (!parts[name] && !this.host.ask) throw new Error("The run is too large for this part to have been saved.");
      return (parts[name] ??= await this.host.ask({ part: name }));
    } catch (error) {
      this.problem = error.message;
      this.describe();
      return null;
    }
  }

  // The first tree, and the local trees that the result rests on. Some may lack their vertices.
  async trees() {
    const { tree, final, parts } = this.scene;
    const nodes = (final ?? []).filter((id) => tree[id].link == null && tree[id].node != null).map((id) => tree[id].node);
    if (this.host.ask && nodes.some((node) => !parts[`node:${node}`])) {
      this.rest ??= this.host.ask({ part: "all" }).then(unpack).catch(() => { this.rest = null; });
      Object.assign(parts, await this.rest);
    }
    return [{ place: "global", vertices: tree, members: final }, ...nodes.map((place) => ({ place, vertices: parts[`node:${place}`] }))];
  }

  async go(place, id) {
    if (this.origin) this.light(null);
    if (place !== this.place) await this.visit(place);
    if (place === this.place) this.select(id, true);
  }

  async showUses(block) {
    await this.finder.uses(block);
    this.source.light([block]);
  }

  // `place` is a node's number, "global", or "replay" for the global tree with all its history.
  async visit(place) {
    const { scene, views } = this;
    if (!views.has(place)) {
      const vertices = typeof place === "number" ? await this.part(`node:${place}`) : scene.tree;
      if (!vertices || scene !== this.scene) return;
      const view = new View(vertices, place === "global" ? scene.final : undefined);
      const wide = place !== "replay" && !scene.manual && view.members.length > WIDE_TREE;
      views.set(place, wide ? view.collapseWide() : view);
    }
    this.place = place;
    const view = views.get(place);
    view.lit = this.litIn(place);
    for (const id of view.lit ?? []) view.expandTo(id);
    if (place !== "replay") this.rewind?.();
    this.canvas.show(scene, view);
    const local = typeof place === "number";
    refill(this.crumbs,
      local ? [button(scene.title, "Back to the global tree", () => this.visit("global")), " › "] : [],
      html("b", {}, local ? `Local tree of node ${place}` : scene.title),
      html("span", { class: "lpe-hint" }, counted(view.members.length, local ? "step" : scene.replay ? "goal" : "node")),
      scene.manual && progress(scene.manual));
    this.describe();
  }

  async enter(id) {
    const { node } = this.vertex(id);
    if (node != null) await this.visit(node);
  }

  expand(all) {
    if (all) this.view.collapsed.clear();
    else this.view.collapseWide();
    this.canvas.arrange();
    this.canvas.home();
  }

  select(id, reveal = false) {
    this.view.selected = id;
    this.problem = null;
    if (id == null && this.origin) this.light(null);
    if (reveal) this.canvas.reveal(id);
    else this.canvas.draw();
    if (!this.origin) this.source.light(this.vertex(id)?.clauses ?? []);
    this.describe();
  }

  describe() {
    const { scene, view, origin } = this;
    if (!view) return;
    const vertex = this.vertex(view.selected);
    const open = (node, text) => button(text, `Show the local tree of node ${node}`, () => this.visit(node), { class: "lpe-go" });
    let content;
    if (vertex) {
      const title = vertex.kind === "whistle" && vertex.node == null ? "⚑ generalised" : vertex.caption || "A step";
      content = [
        html("h4", { style: `color:${colour(vertex.caption ? scene.looks[vertex.kind].stroke : "ink")}` }, title),
        scene.manual && this.host.ask && choices(this.host.ask, { node: this.node, vertex: view.selected }),
        facts(scene, vertex.facts),
        vertex.node != null && open(vertex.node, `Open node ${vertex.node} →`),
      ];
    } else if (origin) {
      const nodes = origin.branches.map(([node]) => node);
      content = [
        html("h4", {}, "Where the clause comes from"),
        html("p", {}, nodes.length ? "It is made of the lit branches, which use the lit source clauses." : "No branch of the record leads to it."),
        nodes.length > 1 && html("p", {}, `It covers ${nodes.length} nodes, since some were inlined or merged:`),
        nodes.length > 1 && nodes.map((node) => open(node, `node ${node}`)),
        html("p", { class: "lpe-hint" }, "Click the background to clear."),
      ];
    } else {
      const first = this.node != null || !scene.replay ? "Click a node to read it." : "Click a numbered node to open its local tree.";
      content = [
        scene.note && html("p", {}, scene.note), html("h4", {}, "Key"), key(scene, view),
        html("p", { class: "lpe-hint" }, `${first} Drag to pan, and hold Ctrl while scrolling to zoom.`),
      ];
    }
    refill(this.details, this.problem && html("p", { class: "lpe-refusal", role: "alert" }, this.problem), content);
    this.details.scrollTop = 0;
  }

  async trace(block) {
    const origin = this.origin?.block === block ? null : await this.part(`clause:${block}`);
    this.finder.clear();
    for (const view of this.views.values()) view.selected = null;
    this.light(origin && { ...origin, block });
    const [node, steps] = origin?.branches[0] ?? [];
    if (node != null) await this.visit(node);
    if (node != null && this.place === node) this.canvas.reveal(steps[Math.min(1, steps.length - 1)]);
    else this.describe();
  }

  light(origin) {
    this.origin = origin;
    this.residual.light(origin ? [origin.block] : []);
    this.source.light(origin?.source ?? []);
    this.view.lit = this.litIn(this.place);
    this.canvas.draw();
  }

  litIn(place) {
    if (!this.origin || place === "replay") return null;
    const branches = new Map(this.origin.branches);
    if (place !== "global") return branches.has(place) ? new Set(branches.get(place)) : null;
    const { tree, final } = this.scene;
    return new Set(final.filter((id) => tree[id].link == null && branches.has(tree[id].node)));
  }

  makeReplay() {
    const { replay: lines, tree, final, rollbacks } = this.scene;
    this.replay.hidden = !(lines?.length > 1);
    this.rewind = this.replayAt = null;
    if (this.replay.hidden) return;
    // A vertex that the result does not need fades once the run has left its subtree.
    const [kept, ends] = [new Set(final), tree.map((_, id) => id)];
    const dropped = tree.map((_, id) => id).filter((id) => !kept.has(id) && !kept.has(tree[id].parent));
    for (const id of [...dropped].reverse()) ends[tree[id].parent] = Math.max(ends[tree[id].parent], ends[id]);
    for (const id of dropped) ends[id] = ends[tree[id].parent] ?? id;
    const unmarked = (rows) => rows.map((row) => row.map(([text, style]) => [text, style, ""]));
    const go = async (time) => {
      time = Math.max(0, Math.min(lines.length, time));
      if (time === lines.length) return this.visit("global");
      slider.value = time;
      refill(line, html("b", {}, `${time + 1} of ${lines.length}`), " ", lines[time]);
      if (this.place !== "replay") await this.visit("replay");
      const faded = (id) => !kept.has(id) && ends[id] < time;
      // A small run grows in its final places. A large one shows only what matters so far.
      const absent = (id) => tree.length > WIDE_TREE / 2 && (id > time || faded(id));
      const vertices = tree.map((vertex, id) => (time < rollbacks[id] || vertex.kind === "discarded"
        ? { ...vertex, kind: "version", caption: `node ${vertex.node}`, facts: [], lines: unmarked(vertex.lines) }
        : vertex));
      Object.assign(this.view, { until: time, faded, absent, vertices, moved: true });
      this.canvas.rearrange(tree[time].parent);
      return this.select(time, true);
    };
    const slider = html("input", {
      type: "range", min: 0, max: lines.length, "aria-label": "Replay the run",
      "data-lm-suppress-shortcuts": "true", input: () => go(slider.valueAsNumber),
    });
    const line = html("span", { class: "lpe-narration" });
    this.replayAt = go;
    this.rewind = () => {
      slider.value = lines.length;
      refill(line, html("span", { class: "lpe-hint" }, `The finished run. Slide back to replay its ${counted(lines.length, "decision")}.`));
    };
    refill(this.replay,
      button("«", "First decision", () => go(0)),
      button("‹", "Previous decision", () => go(slider.valueAsNumber - 1)),
      button("›", "Next decision", () => go(slider.valueAsNumber + 1)), slider, line);
  }
}
