"""The Prolog kernel and the magics, as they are used in JupyterLab."""

from playwright.sync_api import expect

REVERSE = "rev([], A, A).\nrev([X|Xs], A, R) :- rev(Xs, [X|A], R)."


def retype(lab, index, text):
    lab.cell(index).locator(".cm-content").click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(text)


def test_an_edit_replaces_the_clauses_and_marks_what_was_made_of_them(lab):
    commands = "%specialize p(X)\n%residual p(X)"
    lab.open("p(old).\nq(1).", "?- p(X).\n?- q(X).", commands, kernel="lpe")
    expect(lab.run(0)).to_contain_text("defined p/1, q/1")
    expect(lab.run(1)).to_have_text("X = old. X = 1.")
    expect(lab.run(2)).to_contain_text("X = old.")
    retype(lab, 0, "p(new).")
    expect(lab.run(0)).to_contain_text("no longer defined: q/1")
    expect(lab.output(2).get_by_text("Out of date")).to_have_count(2)
    expect(lab.run(1)).to_contain_text("Unknown procedure: q/1")
    expect(lab.run(2)).to_contain_text("X = new.")
    expect(lab.output(2).get_by_text("Out of date")).to_have_count(0)


def test_a_moved_cell_counts_and_any_can_be_forgotten(lab):
    lab.open("p(1).", "q(1).", "?- p(X), q(Y).", "%cells\n%forget 2", kernel="lpe")
    lab.run(0)
    lab.select(0)
    for command in "cut-cell", "paste-cell-below":
        lab.page.evaluate("name => window.jupyterapp.commands.execute(name)", f"notebook:{command}")
    expect(lab.cell(1)).to_contain_text("p(1).")
    lab.command("notebook:run-all-cells")
    expect(lab.output(2)).to_have_text("X = Y, Y = 1.")
    expect(lab.output(3)).to_contain_text("In[3] p/1 In[2] q/1 % no longer defined: q/1")


def test_input_an_endless_printer_and_the_stop_button(lab):
    endless = "?- between(1, inf, N), format('line ~d~n', [N]), sleep(0.001), fail."
    lab.open("p(1).\n?- write('Number? '), read(X).", endless, "?- p(X).", kernel="lpe")
    output = lab.run(0, wait=False)
    expect(output).to_contain_text("Number?")
    output.locator("input").fill("21.")
    output.locator("input").press("Enter")
    expect(output).to_contain_text("X = 21.")
    output = lab.run(1, wait=False)
    expect(output.locator(".lpe-output")).to_contain_text("left out")
    lab.page.locator("[data-command='notebook:interrupt-kernel']").click()
    expect(output).to_contain_text("ended by an interrupt")
    assert output.bounding_box()["height"] < 750
    expect(lab.run(2)).to_have_text("X = 1.")


def test_completion_and_the_place_of_an_error(lab):
    lab.open("ancestor_of(a, b).\nancestor_list([]).", "", "p(1).\np(<b>x</b>).", kernel="lpe")
    lab.run(0)
    retype(lab, 1, "?- ancestor_")
    lab.page.keyboard.press("Tab")
    lab.page.locator(".jp-Completer-item", has_text="ancestor_of").click()
    expect(lab.cell(1).locator(".cm-content")).to_have_text("?- ancestor_of")
    expect(lab.run(2)).to_contain_text("In[2]:2:")
    expect(lab.output(2)).to_contain_text("p(<b>x</b>).")


def test_pictures_and_widgets_in_the_kernel(lab):
    commands = (
        "%specialize -s classic rev(Xs, [], R)",
        "%tree",
        "%check",
        "%workbench rev(L, [], R)",
    )
    lab.open(REVERSE, *commands, kernel="lpe")
    lab.run(0)
    expect(lab.run(1)).to_contain_text("Residual")
    expect(lab.run(2).locator("img")).to_be_visible()
    expect(lab.run(3)).to_contain_text("Same")
    goal = lab.run(4).locator("input[type=text]").first
    goal.fill("rev([first, second], [], R)")
    goal.press("Enter")
    expect(lab.output(4)).to_contain_text("R = [second, first]")


def test_magics(lab):
    lab.open("%load_ext lpe", "%%prolog mine\np(1).\nq(1).", "sorted(mine.predicates)")
    lab.run(0)
    lab.run(1)
    retype(lab, 1, "%%prolog mine\np(2).\n?- p(X).")
    expect(lab.run(1)).to_contain_text("X = 2.")
    expect(lab.run(2)).to_contain_text("[('p', 1)]")
