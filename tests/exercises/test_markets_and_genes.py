import numpy as np
import pandas as pd
from scipy import linalg

from tests.exercises.suite import Suite

FULL_SVD = "the full SVD starts with the same vectors"

suite = Suite("13")


@suite.right("percent_returns")
def return_pct_change_dataframe(prices):
    return pd.DataFrame(prices).pct_change().dropna() * 100


@suite.right("percent_returns")
def loop_over_log_ratios(prices):
    return [100 * np.expm1(np.log(prices[i + 1] / prices[i])) for i in range(len(prices) - 1)]


@suite.right("percent_returns")
def return_pct_change_array(prices):
    return pd.DataFrame(prices).pct_change().iloc[1:].to_numpy() * 100


@suite.right("percent_returns")
def difference_log_prices(prices):
    return 100 * np.expm1(np.diff(np.log(prices), axis=0))


@suite.wrong("percent_returns", "first day as base")
def divide_by_first_price(prices):
    return 100 * np.diff(prices, axis=0) / prices[0]


@suite.right("risk_by_component")
def decompose_covariance(X, exposures):
    variances, V = np.linalg.eigh(np.cov(X.T))
    return ((exposures @ V) ** 2 * variances)[::-1]


@suite.right("risk_by_component")
def project_on_negated_components(X, exposures):
    return [np.var(X @ w * (w @ exposures), ddof=1) for w in -linalg.svd(X - X.mean(axis=0))[2]]


@suite.right("risk_by_component")
def project_centered_rows(X, exposures):
    Xc = X - X.mean(0)
    Vt = np.linalg.svd(Xc, full_matrices=False)[2]
    return [np.var((Xc @ w) * (w @ exposures), ddof=1) for w in Vt]


@suite.right("risk_by_component")
def use_einsum(X, exposures):
    values, V = np.linalg.eig(pd.DataFrame(X).cov().to_numpy())
    return np.einsum("j,ij,i,kj,k->j", values, V, exposures, V, exposures)[np.argsort(-values)]


@suite.wrong("risk_by_component", "rows of eigh")
def take_eigenvector_rows(X, exposures):
    values, V = np.linalg.eigh(np.cov(X.T))
    values, V = values[::-1], V[:, ::-1]
    return values * (V @ exposures) ** 2


@suite.wrong("risk_by_component", "rows of eigh, sorted last")
def take_eigenvector_rows_then_sort(X, exposures):
    values, V = np.linalg.eigh(np.cov(X, rowvar=False))
    return np.flip([value * (row @ exposures) ** 2 for value, row in zip(values, V, strict=True)])


@suite.wrong("risk_by_component", "squared too early")
def square_before_summing(X, exposures):
    values, V = np.linalg.eigh(np.cov(X.T))
    values, V = values[::-1], V[:, ::-1]
    return values * (V.T**2 @ exposures**2)


@suite.right("hedged_exposures")
def use_selection_matrix(exposures, components, tradable):
    E = np.eye(len(exposures))[:, tradable]
    return exposures - E @ np.linalg.inv(components @ E) @ components @ exposures


@suite.right("hedged_exposures")
def solve_augmented_system(exposures, components, tradable):
    fixed = [i for i in range(len(exposures)) if i not in tradable]
    equations = np.vstack([components, np.eye(len(exposures))[fixed]])
    return list(linalg.solve(equations, np.r_[np.zeros(len(tradable)), exposures[fixed]]))


@suite.right("hedged_exposures")
def solve_for_tradable_holdings(exposures, components, tradable):
    hedged = np.array(exposures)
    hedged[tradable] = 0
    hedged[tradable] = np.linalg.lstsq(components[:, tradable], -components @ hedged, rcond=None)[0]
    return hedged


@suite.right("share_within_reach")
def use_lstsq_residuals(X, X_new):
    centered = (X_new - X.mean(axis=0)).T
    return 1 - np.linalg.lstsq((X[1:] - X[0]).T, centered)[1].sum() / (centered**2).sum()


@suite.right("share_within_reach")
def project_on_eigenvectors(X, X_new):
    V = np.linalg.eigh(np.cov(X.T))[1][:, 1 - len(X) :]
    centered = X_new - X.mean(axis=0)
    return (linalg.norm(centered @ V @ V.T) / linalg.norm(centered)) ** 2


@suite.right("share_within_reach")
def divide_traces(X, X_new):
    mean = X.mean(0)
    D = X_new - mean
    P = np.linalg.pinv((X - mean)[:-1]) @ (X - mean)[:-1]
    return np.trace(D @ P @ D.T) / np.trace(D @ D.T)


@suite.right("share_within_reach")
def use_qr_basis(X, X_new):
    Q = np.linalg.qr((X[1:] - X[0]).T)[0]
    D = X_new - X.mean(0)
    return 1 - np.linalg.norm(D - D @ Q @ Q.T) ** 2 / np.linalg.norm(D) ** 2


@suite.wrong("share_within_reach", "own mean used")
def center_on_new_mean(X, X_new):
    mean = X.mean(axis=0)
    W = np.linalg.svd(X - mean, full_matrices=False)[2][: len(X) - 1]
    D = X_new - X_new.mean(axis=0)
    return np.sum((D @ W.T) ** 2) / np.sum(D**2)


@suite.wrong("share_within_reach", "own mean used")
def divide_variances(X, X_new):
    mean = X.mean(axis=0)
    W = np.linalg.svd(X - mean, full_matrices=False)[2][: len(X) - 1]
    D = X_new - mean
    return (D @ W.T).var(axis=0).sum() / D.var(axis=0).sum()


@suite.right("group_share")
def divide_groupby_variances(T, labels):
    return pd.DataFrame(T).groupby(labels).transform("mean").var() / T.var(axis=0, ddof=1)


@suite.right("group_share")
def subtract_within_variance(T, labels):
    within = sum(T[labels == name].var(axis=0) * np.mean(labels == name) for name in set(labels))
    return list(1 - within / T.var(axis=0))


@suite.right("group_share")
def subtract_groupby_residuals(T, labels):
    df = pd.DataFrame(T)
    return (
        1 - ((df - df.groupby(labels).transform("mean")) ** 2).sum() / ((df - df.mean()) ** 2).sum()
    )


@suite.right("group_share")
def multiply_by_hat_matrix(T, labels):
    H = np.array([[a == b for b in labels] for a in labels], float)
    return (H / H.sum(1, keepdims=True) @ T).var(0) / T.var(0)


@suite.wrong("group_share", "total not centered")
def use_uncentered_total(T, labels):
    between = np.zeros(T.shape[1])
    for g in np.unique(labels):
        rows = T[labels == g]
        between += len(rows) * (rows.mean(axis=0) - T.mean(axis=0)) ** 2
    return between / np.sum(T**2, axis=0)


@suite.wrong("group_share", "sum over variance")
def divide_by_variance(T, labels):
    between = np.zeros(T.shape[1])
    for g in np.unique(labels):
        rows = T[labels == g]
        between += len(rows) * (rows.mean(axis=0) - T.mean(axis=0)) ** 2
    return between / T.var(axis=0, ddof=1)


@suite.wrong("group_share", "one mean for all columns")
def subtract_scalar_mean(T, labels):
    between = np.zeros(T.shape[1])
    for g in np.unique(labels):
        rows = T[labels == g]
        between += len(rows) * (rows.mean(axis=0) - T.mean()) ** 2
    return between / np.sum((T - T.mean()) ** 2, axis=0)


@suite.right("picked_genes_test")
def rank_by_label_covariance(X, marked, shuffles, m):
    shares = []
    for g in np.vstack([marked, shuffles]):
        selected = X[:, np.argsort(-(((g - g.mean()) @ X) ** 2))[:m]]
        shares.append(
            np.corrcoef(selected @ np.linalg.eigh(np.cov(selected.T))[1][:, -1], g)[0, 1] ** 2
        )
    return shares[0], np.mean(np.array(shares) >= shares[0])


@suite.right("picked_genes_test")
def select_by_threshold(X, marked, shuffles, m):
    def compute_share(g):
        differences = abs(X[g].mean(axis=0) - X[~g].mean(axis=0))
        selected = (X - X.mean(axis=0))[:, differences >= sorted(differences)[-m]]
        u = linalg.svd(selected)[0][:, 0]
        return u[g].sum() ** 2 / g.sum() + u[~g].sum() ** 2 / (~g).sum()

    observed = compute_share(marked)
    return [observed, 1 - sum(compute_share(g) < observed for g in shuffles) / (len(shuffles) + 1)]


@suite.right("picked_genes_test")
def square_label_correlation(X, marked, shuffles, m):
    def compute_share(g):
        difference = [abs(c[g].mean() - c[~g].mean()) for c in X.T]
        A = X[:, sorted(range(X.shape[1]), key=lambda j: -difference[j])[:m]]
        w = np.linalg.eigh(np.atleast_2d(np.cov(A.T)))[1][:, -1]
        return np.corrcoef(A @ w, g)[0, 1] ** 2

    shares = [compute_share(g) for g in [marked, *shuffles]]
    return shares[0], sum(v >= shares[0] for v in shares) / len(shares)


@suite.right("picked_genes_test")
def vectorize_mean_differences(X, marked, shuffles, m):
    G = np.vstack([marked, shuffles])
    differences = np.abs((G / G.sum(1)[:, None] - ~G / (~G).sum(1)[:, None]) @ X)
    shares = []
    for g, difference in zip(G, differences, strict=True):
        A = (X - X.mean(0))[:, np.argpartition(difference, -m)[-m:]]
        u = np.linalg.eigh(A @ A.T)[1][:, -1]
        shares.append(u[g].sum() ** 2 * (1 / g.sum() + 1 / (~g).sum()))
    return [shares[0], (np.array(shares) >= shares[0]).mean()]


@suite.wrong("picked_genes_test", "real labels counted below only")
def omit_numerator_offset(X, marked, shuffles, m):
    def compute_share(g):
        difference = np.abs(X[g].mean(axis=0) - X[~g].mean(axis=0))
        A = X[:, np.argsort(difference)[-m:]]
        A = A - A.mean(axis=0)
        t = A @ np.linalg.svd(A, full_matrices=False)[2][0]
        return sum(h.sum() * (t[h].mean() - t.mean()) ** 2 for h in (g, ~g)) / np.sum(
            (t - t.mean()) ** 2
        )

    observed = compute_share(marked)
    permuted = np.array([compute_share(g) for g in shuffles])
    return observed, (np.sum(permuted >= observed)) / (len(shuffles) + 1)


@suite.wrong("picked_genes_test", "not centered")
def skip_gene_centering(X, marked, shuffles, m):
    def compute_share(g):
        difference = np.abs(X[g].mean(axis=0) - X[~g].mean(axis=0))
        A = X[:, np.argsort(difference)[-m:]]
        t = A @ np.linalg.svd(A, full_matrices=False)[2][0]
        return sum(h.sum() * (t[h].mean() - t.mean()) ** 2 for h in (g, ~g)) / np.sum(
            (t - t.mean()) ** 2
        )

    observed = compute_share(marked)
    permuted = np.array([compute_share(g) for g in shuffles])
    return observed, (1 + np.sum(permuted >= observed)) / (len(shuffles) + 1)


for name in ("risk_by_component", "share_within_reach", "picked_genes_test"):
    suite.harmless(name, FULL_SVD, "full_matrices=True")
suite.harmless("risk_by_component", FULL_SVD, "svd(X - X.mean(axis=0))")
suite.harmless("share_within_reach", FULL_SVD, "svd(X - mean).Vh[:len(X) - 1]")
suite.harmless("picked_genes_test", FULL_SVD, "svd(picked - picked.mean(axis=0)).U")
suite.harmless("picked_genes_test", "a list compares with a NumPy float", "shares = [share_of")
suite.harmless(
    "picked_genes_test",
    "a group's distance from the overall mean is proportional to the mean difference",
    "np.abs(X.mean(axis=0) - X[~labels].mean(axis=0))",
    "np.abs(X[labels].mean(axis=0) - X.mean(axis=0))",
)

test_exercises = suite.tests()
