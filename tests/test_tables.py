import unicodedata

import pytest

from helpers import tables
from helpers.playground import Playground

CLEAN = "size,mass,kind\n1.5,2000,Ağaç\n2.25,31.5,çalı\n-3,4,Ağaç\n0.5,1e2,çalı\n"
GERMAN = "size;mass;kind\n1,5;2.000;Ağaç\n2,25;31,5;çalı\n-3;4;Ağaç\n0,5;100;çalı\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("size", "SIZE").encode(),
        ("My data, spring,\n,,\n" + CLEAN + ",,\n7,NA,çalı\n").encode(),
        CLEAN.replace("Ağaç", unicodedata.normalize("NFD", "Ağaç"), 1).encode(),
        CLEAN.replace("\n", ",\n").replace("31.5,çalı,", "31.5,çalı,weighed twice").encode(),
        ("sep=;\n" + GERMAN).encode(),
        CLEAN.replace("2000", '"2,000"').encode(),
    ],
)
def test_a_file_as_saved_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    X, y, names = tables.read_points(tmp_path / "a.csv", "size", "mass", "kind")
    assert X.tolist() == [[1.5, 2000], [2.25, 31.5], [-3, 4], [0.5, 100]]
    assert (y.tolist(), names) == ([0, 1, 0, 1], ["Ağaç", "çalı"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("PK\x03\x04\x00\x00", "not a text file"),
        (CLEAN.replace("31.5", "heavy"), "line 3: 'heavy' in column 'mass'"),
        (CLEAN.replace("31.5", "31,5"), "line 3: there are more values"),
        ("size;mass;kind\n1;2.000;a", "decimal mark or a thousands separator"),
        (CLEAN.replace("çalı", "Ağaç"), "'kind' holds 1"),
        (CLEAN.replace("mass", "weight"), "Choose from: size, weight, kind"),
        (CLEAN + "1.25,2135.5,Total", "line 6: no other row"),
        ("size,mass,kind\n", "0 complete rows"),
        ("1" * (tables.MOST_BYTES + 1), "limit of 10 MB"),
    ],
    ids=range(10),
)
def test_an_unusable_file_gets_its_cause_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        tables.read_points(tmp_path / "a.csv", "size", "mass", "kind")


def test_a_files_words_stay_text_in_the_playground(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN.replace("çalı", "<img>").replace("size", "<i>'"), "utf-8")
    playground = Playground()
    playground.file.path.value, playground.data.value = str(tmp_path / "a.csv"), "your CSV"
    for button in ("Show the formula", "Show me the code"):
        playground.buttons[button].click()
        assert "&lt;i&gt;" in playground.text.value
    assert "&lt;img&gt;" in playground.status.value


def test_every_class_is_kept_as_it_is_spelt(tmp_path):
    rows = [f"{i},{i % 3},{kind}" for i, kind in enumerate(["a", "A", "NA", "EU", ""] * 2)]
    (tmp_path / "a.csv").write_text("\n".join(["u,v,kind", *rows]))
    _, y, names = tables.read_points(tmp_path / "a.csv", "u", "v", "kind")
    assert [names[k] for k in y] == ["a", "A", "NA", "EU"] * 2


@pytest.mark.parametrize(("title", "step"), [("row", 1), ("Sample ID", 7), ("birdId", 7)])
def test_an_id_is_not_offered_as_an_input(tmp_path, title, step):
    rows = [f"{100 + step * i},{i * i},{i % 5}.5,{'ab'[i % 2]}" for i in range(8)]
    (tmp_path / "a.csv").write_text("\n".join([f"{title},acid,mass,kind", *rows]))
    playground = Playground()
    playground.file.path.value, playground.data.value = str(tmp_path / "a.csv"), "your CSV"
    assert playground.run.setup.file[1:] == ("acid", "mass", "kind")
