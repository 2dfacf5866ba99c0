"""The numerical implementation of `PCA.fit`.

`dispatch.select_solver` chooses a solver, and `solvers` implements each one. `moments` summarizes
rows, `krylov` iterates, `columns` and `centered` center without copying, and `fitted` converts
the result to the attributes of a `PCA`.
"""
