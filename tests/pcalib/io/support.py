"""One sample table, as text, as worksheet cells and as the expected result."""

import numpy as np
import pandas as pd

CLEAN = "site,depth,mass\nÎle,1.5,3750\nBay,-2.25,\nCove,3,1200\n"
EXPECTED = pd.DataFrame(
    {"site": ["Île", "Bay", "Cove"], "depth": [1.5, -2.25, 3], "mass": [3750, np.nan, 1200]}
)
CELLS = [["site", "depth", "mass"], ["Île", 1.5, 3750], ["Bay", -2.25], ["Cove", 3, 1200]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
