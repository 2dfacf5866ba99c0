import pytest
from pandas.testing import assert_frame_equal

from tests.pcalib.io.support import CLEAN, EXPECTED


@pytest.mark.parametrize(
    ("cell", "point", "comma"),
    [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)],
    ids=["point", "comma"],
)
def test_read_table_requires_decimal_for_ambiguous_separator(read_text, cell, point, comma):
    text = f"a;b\n1;{cell}\n"
    with pytest.raises(ValueError, match=f"Line 2, column 'b', holds '{cell}'.*decimal="):
        read_text(text)
    assert (read_text(text, decimal=".").b[0], read_text(text, decimal=",").b[0]) == (point, comma)


@pytest.mark.parametrize("code", ["00501", "9007199254740993"])
def test_read_table_keeps_numeric_ids_as_text(read_text, code):
    with pytest.warns(UserWarning, match=f"Line 3, column 'id', holds '{code}'"):
        assert read_text(f"id,x\n12,1\n{code},2\n").id.tolist() == ["12", code]


def test_read_table_keeps_label_columns_verbatim(read_text):
    text = "land,batch,day,grade\nNA,1,16.11.2007,Average\nZA,2,1.2.08,Average\n"
    table = read_text(text, labels=["land", "batch"])
    assert table.iloc[0].tolist() == ["NA", "1", "16.11.2007", "Average"]
    with pytest.raises(ValueError, match="but the columns are"):
        read_text(text, labels=["Land"])


def test_read_table_matches_missing_marker_by_value(read_text):
    assert_frame_equal(read_text(CLEAN.replace(",\n", ",-999.0\n"), missing=[-999]), EXPECTED)


@pytest.mark.parametrize(
    "cells",
    [
        *(
            "5kg|7kg",
            "5 kg|7 kg",
            "5\u00a0kg|7\u00a0kg",
            "5KG|7KG",
            "500g|2kg",
            "5m|7m",
            "1,5cm|2cm",
        ),
        *("20°C|-3°C", "20 °C|21 °C", "5µg|7µg", "5 mg/L|7 mg/L", "50km/h|70km/h", "5m²|7m²"),
        *("5 years|1 year", "1.2k|3M", "1e3Hz|2e3Hz", "<5ppm|7ppm", "2.5bu|7bu", "5kg|7kg|n.d."),
        *("USD 5|USD 7", "5EUR|7EUR", "5\u00a0€|7\u00a0€", "5±0.3|7 ± 0.1"),
    ],
)
def test_read_table_rejects_numbers_with_units(read_text, cells):
    text = "x;mass\n" + "".join(f"1;{cell}\n" for cell in cells.split("|"))
    with pytest.raises(ValueError, match=r"Line 2, column 'mass'.*labels=\['mass'\]"):
        read_text(text)
    assert read_text(text, labels=["mass"]).mass.tolist() == cells.split("|")


@pytest.mark.parametrize(
    "cells",
    [
        *("3a|3b", "1a|2a|3a", "s1|s2", "1A|2A", "3f|3g|3h", "1m|1f|2m|2f", "1st|2nd", "4th|5th"),
        *("2D|3D", "4x4|4x2", "1KO|2KO", "1.1a|1.1b", "12 Main St|14 Main St", "2024Q1|2024Q2"),
    ],
)
def test_read_table_keeps_alphanumeric_labels_as_text(read_text, cells):
    text = "x;group\n" + "".join(f"1;{cell}\n" for cell in cells.split("|"))
    assert read_text(text).group.tolist() == cells.split("|")
