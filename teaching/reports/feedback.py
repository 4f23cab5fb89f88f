"""A student's feedback page.

It is built from the release, the student's own cells, the marks and the hints. Neither a test's
code nor any output goes in, so a hidden test has no way to appear.
"""

import base64
import mimetypes
from collections.abc import Iterator
from typing import Any

from teaching.course import cells
from teaching.course.folder import Course
from teaching.gradebook.standing import Standing
from teaching.grading.assess import Homework
from teaching.reports.pages import TEMPLATES, prose, questions
from teaching.submission.repair import Master


class Pages:
    def __init__(self, course: Course, homework: Homework):
        self.course, self.homework, self.questions = course, homework, questions(homework)
        self.pictures = {
            f"]({path})": f"](data:{kind};base64,{base64.b64encode(content).decode()})"
            for path, content in homework.support.items()
            if (kind := mimetypes.guess_type(path)[0] or "").startswith("image/")
        }

    def render(self, standing: Standing) -> str:
        blocks = [b for master in self.homework.masters for b in self._blocks(master, standing)]
        page = TEMPLATES.get_template("feedback.html")
        return page.render(
            homework=self.homework.name, you=standing, questions=self.questions, blocks=blocks
        )

    def _blocks(self, master: Master, standing: Standing) -> Iterator[dict[str, Any]]:
        folder = self.course.folder("autograded", self.homework.name, standing.student)
        path = folder / f"{master.title}.ipynb"
        released = {cells.name(cell): cell for cell in master.release["cells"] if cells.name(cell)}
        for cell in (cells.load(path) if path.is_file() else master.release)["cells"]:
            key, theirs = (
                f"{master.title}/{cells.name(cell)}",
                cells.is_answer(cell) or cells.is_students(cell),
            )
            text = (cell if theirs else released.get(cells.name(cell), cell))["source"]
            if cell["cell_type"] == "markdown":
                for name, bundle in cell.get("attachments", {}).items():
                    for kind, data in bundle.items():
                        inline = f"data:{kind};base64,{''.join(''.join(data).split())}"
                        text = text.replace(f"attachment:{name}", inline)
                for link, inline in self.pictures.items():
                    text = text.replace(link, inline)
                yield {"prose": prose(text), "theirs": theirs}
            elif theirs:
                yield {"code": text}
            if key in standing.scores:
                yield {"key": key, "points": cells.points(cell)}
            if key in standing.comments:
                yield {"comment": prose(standing.comments[key])}
