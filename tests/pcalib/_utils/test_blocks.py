import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from pcalib._utils import blocks


def test_rows_are_not_partitioned_without_a_blas_controller(monkeypatch):
    monkeypatch.setattr(
        blocks, "_get_blas_controller", lambda: ThreadpoolController().select(user_api=[])
    )
    assert blocks.map_partitions(len, np.ones((24, 2))) == [24]


@pytest.mark.skipif(
    not blocks._get_blas_controller().info(), reason="threadpoolctl cannot control this BLAS"
)
def test_rows_are_partitioned_among_the_blas_threads():
    with threadpool_limits(3):
        assert blocks.map_partitions(len, np.ones((24, 2))) == [8, 8, 8]
