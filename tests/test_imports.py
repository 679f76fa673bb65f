import grimp

from lpe.program.analysis.graphs import cycles


def test_no_modules_import_each_other():
    """Imports inside functions and those for type checking count too."""
    graph = grimp.build_graph("lpe", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "lpe.terms" in imports["lpe.program.control"]
    assert cycles(imports) == []
