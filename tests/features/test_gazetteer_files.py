import pytest

from frustrating.errors import DataError
from frustrating.features.gazetteer_files import read_gazetteers

CITIES = ["Oslo", "Name", "New York"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("city.csv", "Oslo\nName\nNew York\n"),
        ("city.csv", "Our list\n\nCity\nOslo\nName\nNew York\n"),
        ("city.csv", "id,name\n7,Oslo\n3,Name\n9,New York\n"),
        ("city.csv", ",0\n0,Oslo\n1,Name\n2,New York\n"),
        ("city.csv", "town,population\nOslo,7\nName,1\nNew York,80\n"),
        ("city.txt", "1\tOslo\n2\tName\n3\tNew York\n"),
        ("city.json", '[\n "Oslo",\n "Name",\n "New York"\n]'),
        ("a.yml", "type: entity\nname: city\nvalues: [Oslo, [Name, New York]]\n"),
    ],
)
def test_the_entries_are_found(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_gazetteers([tmp_path]) == {"city": CITIES}


def test_a_header_that_may_be_an_entry_gets_a_warning(tmp_path, caplog):
    (tmp_path / "apps.csv").write_text("Word\nExcel\n")
    assert read_gazetteers([tmp_path]) == {"apps": ["Excel"]}
    assert "'Word' is taken as a header" in caplog.text


def test_json_objects_are_refused(tmp_path):
    (tmp_path / "city.jsonl").write_text('{"label": "city", "pattern": "Oslo"}\n')
    with pytest.raises(DataError, match=r"city\.jsonl:1: A gazetteer is a list of strings"):
        read_gazetteers([tmp_path])
