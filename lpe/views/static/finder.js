// Finds vertices, by their text or by the clause that they use, in every tree of a scene.

const INDICATOR = /^.+\/\d+$/;

function squeezed(text) {
  return text.replace(/\s+/g, "");
}

// A box may abbreviate its goal, which its first fact then has in full.
function textOf(vertex) {
  const whole = vertex.facts.filter(([heading]) => heading === "Goal").map(([, line]) => line);
  const goals = [vertex.lines.flat(), ...whole, ...vertex.label];
  return [...goals.map((line) => line.map(([text]) => text).join("")), vertex.caption].map(squeezed).join(" ");
}

class Finder {
  constructor(explorer) {
    this.explorer = explorer;
    this.field = html("input", {
      type: "search", placeholder: "Find text or name/arity", spellcheck: "false", "aria-label": "Find",
      "data-lm-suppress-shortcuts": "true",
      input: () => this.search(),
      keydown: (event) => event.key === "Enter" && this.step(event.shiftKey ? -1 : 1),
    });
    this.count = html("span", { class: "lpe-hint lpe-count", role: "status" });
    this.steps = [button("‹", "Previous match", () => this.step(-1)), button("›", "Next match", () => this.step(1))];
    this.element = html("div", { class: "lpe-finder" }, this.field, this.steps, this.count);
    this.clear();
  }

  clear() {
    this.field.value = "";
    this.find(null);
  }

  search() {
    const wanted = squeezed(this.field.value);
    const calls = (vertex) => vertex.calls?.includes(wanted) || vertex.caption.split(" ").includes(wanted);
    const has = (vertex) => (vertex.text ??= textOf(vertex)).includes(wanted);
    const isIndicator = INDICATOR.test(wanted);
    return this.find(wanted && ((vertex) => (isIndicator && calls(vertex)) || has(vertex)), "match", "matches");
  }

  uses(block) {
    this.field.value = "";
    return this.find((vertex) => vertex.clauses?.includes(block), "use", "uses");
  }

  // Goes to the first vertex that passes the test. Without a test, there is nothing to go to.
  async find(test, ...nouns) {
    Object.assign(this, { test, nouns, hits: [], at: 0, missing: 0 });
    if (test) {
      this.count.textContent = "searching…";
      const trees = await this.explorer.trees();
      if (this.test !== test) return;
      this.missing = trees.filter(({ vertices }) => !vertices).length;
      this.hits = trees.flatMap(({ place, vertices, members }) =>
        (members ?? [...(vertices ?? []).keys()]).filter((id) => test(vertices[id])).map((id) => [place, id]));
    }
    await this.step(0);
  }

  async step(by) {
    const { hits } = this;
    this.at = (this.at + by + hits.length) % (hits.length || 1);
    const found = hits.length ? `${this.at + 1} of ${counted(hits.length, ...this.nouns)}` : `no ${this.nouns[1]}`;
    const left = this.missing ? `; ${counted(this.missing, "local tree")} not searched` : "";
    this.count.textContent = this.test ? found + left : "";
    for (const each of this.steps) each.disabled = !hits.length;
    if (hits.length) await this.explorer.go(...hits[this.at]);
  }
}
