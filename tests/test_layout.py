"""No files import each other in a circle, not even late or for their types."""

from graphlib import TopologicalSorter

import grimp


def test_imports_have_no_circle():
    graph = grimp.build_graph("flows", "tasks", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("tasks.model.surface") < order.index("flows.morph")
