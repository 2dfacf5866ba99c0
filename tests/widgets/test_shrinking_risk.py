import pandas as pd
import pytest

from pcacourse.widgets.shrinking_risk import shrinking_risk
from pcalib import PCA, datasets


@pytest.fixture(scope="module")
def widget(changes, exposures):
    return shrinking_risk(PCA().fit(changes), exposures)


@pytest.fixture(scope="module")
def changes():
    return datasets.yield_curve().diff().dropna().loc[:"1970"]


@pytest.fixture(scope="module")
def exposures(changes):
    return pd.Series({"r60": -50.0}).reindex(changes.columns, fill_value=0)


@pytest.mark.parametrize(
    ("one_year", "ten_years", "expected"),
    [
        pytest.param(10, 0, "not canceled yet", id="underhedged"),
        pytest.param(31, 0, "slope is not", id="level-hedged"),
        pytest.param(9, 50, "both canceled", id="level-and-slope-hedged"),
    ],
)
def test_risk_matches_standard_deviation_of_profit(
    changes, exposures, widget, set_controls, one_year, ten_years, expected
):
    status = set_controls(widget, one_year=one_year, ten_years=ten_years)
    profit = changes @ exposures + one_year * changes["r12"] + ten_years * changes["r120"]
    assert f"The risk is {profit.std():.2f}" in status
    assert expected in status
