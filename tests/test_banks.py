"""Every right answer in the banks earns full marks, and every wrong one gets its hint."""

import pytest
from conftest import HOMEWORK, ROOT, read

from helpers.checks import CheckFailed
from teaching.course import cells
from teaching.demo import sample

CASES = [
    pytest.param(homework, answer, variant, id=f"{homework}-{answer}-{i}")
    for homework in HOMEWORK
    for answer, variants in sample.bank(homework).items()
    for i, variant in enumerate(variants)
]


def failures(homework, answer, code):
    """Run the master with one answer swapped. A wrong answer meets only its own tests."""
    namespace, found, current = {}, [], None
    for cell in read(ROOT / "source" / homework / f"{homework}.ipynb")["cells"]:
        if cells.is_answer(cell) and cell["cell_type"] == "code":
            if found:
                break
            current = cells.name(cell)
            exec(code if current == answer else cell["source"], namespace)
        elif cells.name(cell) == f"{homework}-setup":
            exec(cell["source"].split("\nplots.")[0], namespace)
        elif cells.is_test(cell) and (current == answer or namespace.get("_reached")):
            namespace["_reached"] = True
            try:
                exec(cell["source"], namespace)
            except CheckFailed as failure:
                found.append((current, failure))
    return found


@pytest.mark.parametrize(("homework", "answer", "variant"), CASES)
def test_bank_answer(homework, answer, variant, capsys, recwarn):
    found = failures(homework, answer, variant["code"])
    if "hint" in variant:
        assert found, "a wrong answer earned full marks"
        assert found[0][0] == answer
        assert variant["hint"] in str(found[0][1])
        assert found[0][1]._render_traceback_()[0].startswith("✗")  # Draws its picture, too.
    else:
        assert not found
        assert not capsys.readouterr().err
        assert not recwarn.list


@pytest.mark.parametrize("homework", HOMEWORK)
def test_every_question_has_a_full_bank(homework):
    master = read(ROOT / "source" / homework / f"{homework}.ipynb")
    for cell in master["cells"]:
        if cells.is_answer(cell) and cell["cell_type"] == "code":
            wrong = ["hint" in variant for variant in sample.bank(homework)[cells.name(cell)]]
            assert wrong.count(False) >= 2
            assert wrong.count(True) >= 3
        elif cells.is_answer(cell):
            assert "Marking guide" in cell["source"]
    assert sum(map(cells.points, master["cells"])) == 20
