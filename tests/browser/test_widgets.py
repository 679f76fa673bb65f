"""The widgets in JupyterLab, with a kernel behind them."""

from playwright.sync_api import expect

from tests.browser.looking import is_whole
from tests.views.samples import REVERSE

SETUP = f"import lpe\nprogram = lpe.parse_program({REVERSE!r})\ngoal = 'rev(L, [], R)'\n"


def test_the_explorer(lab):
    # With no room, every local tree and every origin must be fetched from the kernel.
    lab.open(
        SETUP + "explorer = lpe.specialize(program, goal, 'classic').explore()\n"
        "explorer.data = explorer.scene.to_json(room=0)\nexplorer"
    )
    out = lab.run(0)
    out.locator("[data-kind=version]").nth(1).click()
    expect(out.locator(".lpe-crumbs")).to_contain_text("Local tree of node 1")
    out.locator("[data-kind=stopped]").click()
    details = out.locator(".lpe-details")
    expect(details).to_contain_text("Ancestor (node 1)rev(L, Acc, R)")
    expect(details.locator(".lpe-differs-text").nth(1)).to_have_text("H")
    expect(details).to_contain_text("Generalised to")

    out.get_by_label("Find").fill("R=[]")
    expect(out.locator(".lpe-count")).to_have_text("1 of 1 match")
    out.locator(".lpe-residual .lpe-clause").nth(1).click()
    expect(out.locator(".lpe-crumbs")).to_contain_text("Local tree of node 0")
    expect(out.locator(".lpe-vertex.lpe-lit").last).to_have_attribute("data-kind", "success")
    expect(out.locator(".lpe-vertex.lpe-faded")).to_have_attribute("data-kind", "stopped")
    expect(out.locator(".lpe-source .lpe-lit")).to_have_text("rev([], Acc, Acc).")

    expect(out.locator(".lpe-explorer")).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.theme("Dark")
    expect(out.locator(".lpe-explorer")).to_have_css("background-color", "rgb(20, 23, 28)")
    lab.theme("Light")


def test_the_workbench(lab):
    lab.open(SETUP + "lpe.workbench(program, goal, 'classic')")
    out = lab.run(0)
    expect(out).to_contain_text("✓ Same")
    out.get_by_label("compare with").select_option("classic")
    expect(out).to_contain_text("They make the same decisions")
    out.get_by_label("generalise", exact=True).select_option("rollback")
    expect(out).to_contain_text("They part at rev(T, [H], R)")
    expect(out.locator(".lpe-selected")).to_have_count(2)

    for canvas in out.locator(".lpe-canvas").all():
        assert is_whole(canvas, canvas.locator(".lpe-box"))
    assert "" not in out.locator("select").evaluate_all("all => all.map(menu => menu.value)")

    out.locator("textarea").fill("rev(a, [], b")
    expect(out.get_by_text("has been edited").first).to_be_visible()
    expect(out.get_by_text("✓ Same").first).to_be_hidden()
    out.get_by_role("button", name="Specialise").click()
    expect(out).to_contain_text("program:1:")
    expect(out.locator(".lpe-explorer").first).to_be_hidden()
    out.locator("textarea").fill("rev(edited, [], yes).")
    expect(out).not_to_contain_text("program:1:")
    out.get_by_role("button", name="Specialise").click()
    expect(out.locator(".lpe-residual").first).to_contain_text("edited")
    expect(out.locator(".lpe-vertex").first).to_be_in_viewport()

    lab.command("kernelmenu:shutdown")
    expect(out.get_by_text("No kernel is behind this widget")).to_be_visible()


def test_a_comparison_opens_with_both_trees_in_view(lab):
    lab.open(SETUP + "bench = lpe.workbench(program, goal); bench.checked.value = False; bench")
    out = lab.run(0)
    expect(out.locator(".lpe-vertex").first).to_be_visible()
    out.get_by_label("compare with").select_option("classic")
    expect(out.locator(".lpe-selected")).to_have_count(2)
    lab.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    for canvas in out.locator(".lpe-canvas").all():
        assert is_whole(canvas, canvas.locator(".lpe-box"))


def test_the_workbench_outlives_a_whistle_that_raises_or_is_interrupted(lab):
    whistle = "def mine(goal):\n    while goal.atoms[0].name == 'p':\n        pass\n    1 / 0\n"
    text = f"{REVERSE}p(X) :- p(f(X))."
    lab.open(SETUP + whistle + f"lpe.workbench(lpe.parse_program({text!r}), goal, mine)")
    out = lab.run(0)
    expect(out).to_contain_text("ZeroDivisionError")
    out.get_by_label("goal").fill("p(X)")
    out.get_by_label("goal").press("Enter")
    expect(out).to_contain_text("Specialising…")
    lab.command("kernelmenu:interrupt")
    expect(out).to_contain_text("✗ interrupted")


def test_manual_mode_and_the_grade_table(lab):
    lab.open(
        SETUP + "hand = lpe.manual(program, goal); hand",
        "print(len(hand.manual_run.moves), hand.result.check(generated=20).verdict)",
        "from lpe.grading.problems import Problem\nfrom lpe.program.goals import read_goal\n"
        "problem = Problem.of('<b>rev', program, [read_goal(goal, program)])\n"
        "quickly = dict(generated=0, timed=False, counterexamples=False, cache=False)\n"
        "lpe.grade(problem, ['default', 'classic', 'size'], **quickly).explore()",
    )
    out = lab.run(0)
    out.locator("[data-kind=open]").click()
    out.get_by_role("button", name="Unfold").click()
    expect(out.locator(".lpe-vertex")).to_have_count(5)
    out.get_by_role("button", name="Undo").click()
    expect(out.locator(".lpe-vertex")).to_have_count(3)
    out.locator("[data-kind=open]").click()
    out.get_by_label("A more general goal").fill("rev(T, [], R)")
    out.get_by_role("button", name="Generalise").click()
    expect(out.get_by_role("alert")).to_contain_text("not an instance")
    expect(out.get_by_label("A more general goal")).to_have_value("rev(T, [], R)")
    out.locator("[data-kind=success]").click()
    expect(out.locator(".lpe-choices > *:visible")).to_have_count(0)
    out.locator("[data-kind=open]").click()
    expect(out.locator(".lpe-progress")).to_have_text("? 1 open step")
    out.get_by_label("A more general goal").fill("rev(T, Acc, R)")
    out.get_by_role("button", name="Generalise").click()
    expect(out.locator(".lpe-residual")).to_contain_text("Stands for rev(T, Acc, R)")
    out.get_by_role("button", name="Global tree").click()
    out.locator("[data-kind=open]").click()
    out.get_by_role("button", name="Generalise").click()
    expect(out.locator(".lpe-residual")).not_to_contain_text("rev_original")
    expect(out.locator(".lpe-progress")).to_contain_text("closed")
    expect(lab.run(1)).to_contain_text("2 same")

    table = lab.run(2)
    table.locator("[data-strategy=classic]").click()
    expect(table).to_contain_text("<b>rev under classic")
    expect(table.locator(".lpe-residual")).to_contain_text("rev_2")
