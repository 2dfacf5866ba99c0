"""Spark in local mode, compared with the in-memory fit."""

import os
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from pcalib import PCA

pytest.importorskip("pyspark", reason="needs an extra: python run.py --with spark test")
if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
    pytest.skip("Spark needs Java 17, 21 or 25", allow_module_level=True)

from pcalib import spark

pytestmark = pytest.mark.slow

NAMES = ["Sepal.Length", "sepal width", "petal`length", "petal_width"]
IRIS = load_iris(as_frame=True).data.set_axis(NAMES, axis=1)


@pytest.fixture(scope="module")
def session():
    with spark.local_session() as spark_session:
        spark_session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 20)
        yield spark_session


def test_local_session_binds_to_loopback_without_web_ui(session):
    assert session.conf.get("spark.driver.bindAddress") == "127.0.0.1"
    assert session.sparkContext.uiWebUrl is None


@pytest.mark.parametrize(
    ("log", "expected"), [(False, "after"), (True, "during after")], ids=["no log", "log"]
)
def test_local_session_suppresses_stderr_only_during_startup(capfd, log, expected):
    def fail_to_start(builder):
        os.write(2, b"during ")
        raise RuntimeError("no Java")

    with (
        mock.patch.object(spark.SparkSession.Builder, "getOrCreate", fail_to_start),
        pytest.raises(RuntimeError, match="no Java"),
    ):
        spark.local_session(log=log)
    os.write(2, b"after")
    assert capfd.readouterr().err == expected


def test_fit_and_transform_match_in_memory_fit(session):
    table = session.createDataFrame((IRIS + 1e7).assign(row=range(150), label="iris"))
    estimator = PCA(0.9, standardize=True, whiten=True)
    pca = spark.fit(estimator, table.repartition(3), NAMES)
    expected = estimator.fit(IRIS + 1e7)
    assert (pca.n_samples_, list(pca.feature_names_in_)) == (150, NAMES)
    assert_allclose(pca.explained_variance_, expected.explained_variance_, rtol=1e-12)
    assert_allclose(pca.components_, expected.components_, atol=1e-12)

    scores = spark.transform(pca, table).toPandas().sort_values("row")
    assert list(scores.columns) == [*NAMES, "row", "label", "PC1", "PC2"]
    assert_allclose(scores[["PC1", "PC2"]], expected.transform(IRIS + 1e7), atol=1e-7)


def test_fit_is_accurate_on_ill_conditioned_data_with_empty_partition(session):
    X = np.vander(np.linspace(0, 1, 400), 12)[:, :-1]
    table = session.createDataFrame(X.tolist())
    pca = spark.fit(PCA(), table.union(table.limit(1).filter("_1 > 5")))
    expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert expected[-1] < 1e-7 * expected[0]
    assert_allclose(pca.singular_values_, expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("k", "columns", "message"),
    [
        (None, None, "Column 'name' holds string"),
        (None, ["a", "c"], "no column 'c'"),
        (None, ["a", "b"], "Column 'b' holds null"),
        (None, [], "at least one column"),
        (None, "name", "Column 'name' holds string"),
        (2, ["a"], "at most 1, as X has 1 column"),
    ],
    ids=["text", "unknown column", "null", "no columns", "single name", "too many components"],
)
def test_fit_rejects_invalid_table(session, k, columns, message):
    table = session.createDataFrame([(1, 2, "x"), (3, None, "y")], ["a", "b", "name"])
    with pytest.raises(ValueError, match=message):
        spark.fit(PCA(k), table, columns)


def test_fit_rejects_empty_table(session):
    with pytest.raises(ValueError, match="at least 2 rows, got 0"):
        spark.fit(PCA(), session.range(0))


def test_transform_rejects_reordered_columns_and_existing_outputs(session):
    pca, table = PCA(1).fit(IRIS), session.createDataFrame(IRIS)
    with pytest.raises(ValueError, match="was fitted on"):
        spark.transform(pca, table, NAMES[::-1])
    with pytest.raises(ValueError, match="already has"):
        spark.transform(pca, spark.transform(pca, table))


@pytest.mark.parametrize(
    "columns",
    [np.array(NAMES, dtype=object), pd.Index(NAMES)],
    ids=["feature_names_in_", "Index"],
)
def test_transform_accepts_any_sequence_of_columns(session, columns):
    pca = PCA(1).fit(IRIS)
    scores = spark.transform(pca, session.createDataFrame(IRIS), columns).toPandas()
    assert_allclose(scores[["PC1"]], pca.transform(IRIS), atol=1e-12)


def test_transform_rejects_output_name_in_another_case(session):
    with pytest.raises(ValueError, match=r"already has.*'pc1'"):
        spark.transform(PCA(1).fit(IRIS), session.createDataFrame(IRIS.assign(pc1=0)))


def test_transform_matches_integer_labels_by_name(session):
    X = IRIS.set_axis([2, 5, 10, 11], axis=1)
    pca = PCA(1).fit(X)
    scores = spark.transform(pca, session.createDataFrame(X.iloc[:, ::-1])).toPandas()
    assert_allclose(scores[["PC1"]], pca.transform(X), atol=1e-12)
