from benchmarks import scaling


def test_scaling_benchmark_reports_uncovered_public_names(monkeypatch):
    assert not scaling.find_uncovered_names()
    monkeypatch.setattr(
        scaling, "GROUPS", [g for g in scaling.GROUPS if scaling.KERNEL_CALLS not in g]
    )
    assert scaling.find_uncovered_names() == {"KernelPCA", "rbf_kernel", "polynomial_kernel"}
