"""Choose a submission's notebook, and rebuild it from the master and the student's own cells."""

import copy
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from teaching.course import cells
from teaching.submission import inert
from teaching.submission.files import Held
from teaching.submission.recognise import Found, match, parse, squeezed

RECOGNISED = 0.25  # The share of its cells by which a homework is known.
# The stub's `raise`, when the student's code follows it at the same depth.
LEFTOVER = re.compile(r"^([ \t]+)raise NotImplementedError\(\)[ \t]*\n(?=(?:\s*\n)?\1[^\s#])", re.M)


@dataclass(frozen=True)
class Master:
    """One notebook of a homework: as released, and with its hidden tests."""

    title: str
    release: cells.Notebook
    full: cells.Notebook


def repair(files: dict[str, bytes], master: Master) -> tuple[cells.Notebook, str, list[str]]:
    """The notebook to grade, the file that it came from, and what had to be mended."""
    versions, problems = {}, []
    # Jupyter's own backups count only if nothing else is there.
    names = [name for name in files if ".ipynb" in name.lower() or name.lower().endswith(".json")]
    for name in [name for name in names if ".ipynb_checkpoints" not in name] or names:
        try:
            found = parse(name, files[name])
        except Held as problem:
            problems += [str(problem)] * (".ipynb" in name.lower())
            continue
        if match(found, master.release["cells"]) < RECOGNISED:
            problems.append(f"{name} is not {master.title}")
            continue
        notebook, notes = _rebuild(found, master)
        work = tuple(squeezed(c["source"]) for c in notebook["cells"] if cells.is_students(c))
        if work not in versions or name == f"{master.title}.ipynb":
            versions[work] = notebook, name, notes
    finished = [version for work, version in versions.items() if work]
    if len(finished) > 1:
        raise Held(f"{' and '.join(name for _, name, _ in finished[:3])} hold different answers")
    unreadable = [problem for problem in problems if not problem.endswith(f"not {master.title}")]
    if not versions or (unreadable and not finished):
        listed = ", ".join(PurePosixPath(name).name for name in list(files)[:3]) or "nothing"
        raise Held("; ".join(problems[:3]) or f"there is no notebook, only {listed}")
    notebook, name, notes = (finished or list(versions.values()))[0]
    if name != f"{master.title}.ipynb" or len(versions) > 1 or unreadable:
        notes.insert(0, f"graded {name}")
    return notebook, name, notes


def _rebuild(found: list[Found], master: Master) -> tuple[cells.Notebook, list[str]]:
    """The master's cells in the master's order. Each added cell follows what it followed."""
    release, notes = master.release["cells"], list[str]()
    own, added = _sort(found, release, notes)
    for i, cell in enumerate(release):
        if cells.is_answer(cell) and i not in own:
            _find_answer(i, {cell.place for cell in found}, release, own, added, notes)
    rebuilt = [_new(extra) for extra in added[-1]]
    for i, cell in enumerate(copy.deepcopy(master.full["cells"])):
        if i in own:
            cell["source"], cell["metadata"]["answered"] = own[i].source, True
            cell["metadata"]["strayed"] = own[i].place is None
            if cell["cell_type"] == "code":
                unfenced = re.sub(r"(?m)^```\w*$", "", cell["source"])
                code = cell["source"] if own[i].kind == "code" else unfenced
                cell["source"], leftovers = LEFTOVER.subn("", code)
                notes += ["removed a leftover `raise`"] * leftovers
            else:
                cell.update(source=inert.markdown(cell["source"]), attachments=own[i].attachments)
        rebuilt += [cell, *map(_new, added[i])]
    return cells.notebook(rebuilt, master.full["metadata"]), list(dict.fromkeys(notes))


def _sort(
    found: list[Found], release: list[cells.Cell], notes: list[str]
) -> tuple[dict[int, Found], dict[int, list[Found]]]:
    """The student's answers by place, and their added cells by the place that they follow."""
    own: dict[int, Found] = {}
    added: dict[int, list[Found]] = defaultdict(list)
    places = [cell.place for cell in found if cell.place is not None]
    anchor = -1
    for cell in found:
        i = cell.place
        if i is None:
            added[anchor] += [cell] * bool(cell.source.strip())
            continue
        lines = {squeezed(line) for line in release[i]["source"].splitlines()} | {""}
        new = [line for line in cell.source.splitlines() if squeezed(line) not in lines]
        edited = squeezed(cell.source) != squeezed(release[i]["source"])
        if cells.is_answer(release[i]):
            if not (edited and cell.source.strip()):
                pass
            elif i not in own:
                own[i] = cell
            elif release[i]["cell_type"] == "markdown":
                own[i].source += f"\n\n{cell.source}" * (cell.source != own[i].source)
                own[i].attachments |= cell.attachments
            else:  # A second version runs where the student put it, and after the first.
                added[max(anchor, i)] += [cell] * (cell.source != own[i].source)
        elif edited:
            notes.append(
                "restored an edited test"
                if cells.is_test(release[i])
                else "restored an edited cell"
            )
            # Outside JupyterLab nothing is locked, so an answer or an import may be in here.
            if release[i]["cell_type"] == "markdown" and new:
                added[i].append(Found("markdown", "\n".join(new), attachments=cell.attachments))
            elif new and not cells.is_test(release[i]):
                added[i].append(cell)
            elif any(re.match(r"(def|class|import|from) |[\w, ]+=", line) for line in new):
                added[i - 1].append(cell)
        # A test that was moved away from its answer takes no added cells with it.
        skipped = [j for j in range(anchor + 1, i) if j in places and cells.is_answer(release[j])]
        if not cells.is_test(release[i]) or (i > anchor and not skipped):
            anchor = i
    if len(places) > len(set(places)):
        notes.append("merged a copied cell")
    elif places != sorted(places):
        notes.append("put moved cells back in order")
    if any(cells.is_test(cell) and i not in places for i, cell in enumerate(release)):
        notes.append("supplied a missing test")
    return own, added


def _find_answer(
    i: int,
    present: set[int | None],
    release: list[cells.Cell],
    own: dict[int, Found],
    added: dict[int, list[Found]],
    notes: list[str],
) -> None:
    """An answer cell is missing or untouched, so look for the answer among the cells near it."""
    before = i - 1
    while before >= 0 and before not in present and before not in own:
        before -= 1
    stub, kind = squeezed(release[i]["source"]), release[i]["cell_type"]
    for place in (before, i):
        added[place][:] = [cell for cell in added[place] if squeezed(cell.source) != stub]
    near = [*added[before], *added[i]]
    # Code is run wherever it stands. Prose must reach the marker, even from a code cell.
    picked = [cell for cell in near if cell.kind == kind] or near * (kind == "markdown")
    if picked:
        picked = picked[:1] if kind == "code" else picked
        texts = [c.source if c.kind == kind else f"```\n{c.source}\n```" for c in picked]
        pictures = {name: data for cell in picked for name, data in cell.attachments.items()}
        own[i] = Found(kind, "\n\n".join(texts), attachments=pictures)
        for place in (before, i):
            added[place][:] = [c for c in added[place] if c not in picked or c.kind != kind]
        if kind == "code":  # The others came after it.
            added[i][:0], added[before] = added[before], []
        notes.append("found an answer outside its cell")


def _new(cell: Found) -> cells.Cell:
    if cell.kind == "code":
        return {"cell_type": "code", "metadata": {"added": True}, "source": cell.source}
    text = {"source": inert.markdown(cell.source), "attachments": cell.attachments}
    return {"cell_type": "markdown", "metadata": {"added": True}, **text}
