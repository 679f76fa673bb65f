// The grade table: problems down, strategies across.

export default {
  render({ model, el }) {
    const frame = html("div", { class: "lpe lpe-grades tex2jax_ignore mathjax_ignore" });
    const draw = () => {
      const { header, body, footer, runs } = model.get("table");
      const run = (problem, strategy, { text, kind }) =>
        button(text, `Open ${problem} under ${strategy}`, () => model.send([problem, strategy]), {
          class: kind && `lpe-${kind}`, "data-problem": problem, "data-strategy": strategy,
        });
      refill(frame, html("table", {},
        html("thead", {}, html("tr", {}, header.map((name) => html("th", { scope: "col" }, name)))),
        html("tbody", {}, body.map(([{ text: problem }, ...cells]) => html("tr", {},
          html("th", { scope: "row" }, problem),
          cells.map((cell, at) => html("td", {}, at < runs ? run(problem, header[at + 1], cell) : cell.text))))),
        html("tfoot", {}, footer.map((line) => html("tr", {}, line.map((text, at) => html(at ? "td" : "th", {}, text)))))));
      mark();
    };
    const mark = () => {
      const [problem, strategy] = model.get("chosen");
      for (const each of frame.querySelectorAll("button")) {
        each.ariaPressed = String(each.dataset.problem === problem && each.dataset.strategy === strategy);
      }
    };
    model.on("change:table", draw);
    model.on("change:chosen", mark);
    draw();
    el.append(frame);
  },
};
