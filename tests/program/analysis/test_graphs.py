from random import Random

from lpe.program.analysis.graphs import components, cycles, reachable


def test_components_are_the_nodes_that_reach_each_other_callers_first():
    random = Random(1)
    for _ in range(200):
        graph = {n: random.sample(range(8), random.randrange(3)) for n in range(8)}
        beyond = {n: set(reachable(graph[n], graph.get)) for n in graph}
        place = {n: at for at, nodes in enumerate(components(graph)) for n in nodes}
        assert sorted(n for nodes in components(graph) for n in nodes) == list(graph)
        assert {n for nodes in cycles(graph) for n in nodes} == {n for n in graph if n in beyond[n]}
        for n in graph:
            for m in beyond[n]:
                assert place[n] == place[m] if n in beyond[m] else place[n] < place[m]


def test_a_long_chain_needs_no_recursion_and_an_edge_may_leave_the_graph():
    assert components({n: [n + 1] for n in range(5000)}) == [[n] for n in range(5000)]
