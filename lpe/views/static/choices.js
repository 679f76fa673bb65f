// Manual mode: what can be done with the selected step. The kernel knows, and has the last word.

const ACTIONS = {
  unfold: ["Unfold", "Resolve the selected literal with its clauses"],
  stop: ["Stop", "Make the selected literal a node of the global tree"],
  generalize: ["Generalise", "Stop, and specialise the goal below instead"],
};

function choices(ask, place) {
  const refusal = html("p", { class: "lpe-refusal", role: "alert", hidden: true });
  const refuse = (error) => {
    refusal.textContent = error.message;
    refusal.hidden = false;
  };
  const act = (action) => ask({ ...place, action, goal: field.value }).catch(refuse);
  const field = html("input", {
    type: "text", spellcheck: "false", "aria-label": "A more general goal", "data-lm-suppress-shortcuts": "true",
    keydown: (event) => event.key === "Enter" && act("generalize"),
    input: () => { refusal.hidden = true; },
  });
  const element = html("div", { class: "lpe-choices" }, refusal);
  ask({ ...place, action: "options" }).then(({ actions, general, why }) => {
    field.value = general;
    refill(element, actions.map((action) => button(...ACTIONS[action], () => act(action))),
      actions.includes("generalize") && field, why && html("p", { class: "lpe-hint" }, why), refusal);
  }, refuse);
  return element;
}

function progress({ open }) {
  return open
    ? html("span", { class: "lpe-progress" }, `? ${counted(open, "open step")}`)
    : html("span", { class: "lpe-progress lpe-done" }, "✓ closed: no step is open");
}
