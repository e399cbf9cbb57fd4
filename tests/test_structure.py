"""The shape that docs/architecture.md promises. `lint-imports` holds the layers."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_is_part_of_an_import_circle():
    graph = grimp.build_graph("judge", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 100  # or it raises CycleError


def test_no_test_imports_another():
    graph = grimp.build_graph("tests", cache_dir=None)
    tests = [name for name in graph.modules if name.rpartition(".")[2].startswith("test_")]
    assert __name__ in tests
    assert [name for name in tests if graph.find_modules_that_directly_import(name)] == []
