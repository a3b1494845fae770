"""Times scikit-learn on the regression given as JSON on standard input, and prints the results as JSON."""
import json
import sys
import time
import warnings

import numpy as np
import sklearn
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

warnings.simplefilter("ignore")
job = json.load(sys.stdin)
x, y, points = (np.array(job[key]) for key in ("x", "y", "points"))


def best_ms(task, repeats=3, seconds=0.3):
    if not job["timed"]:
        task()
        return None
    times = []
    while len(times) < repeats or sum(times) < seconds:
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


ones = np.ones(x.shape[1])
shape = Matern(ones, nu=2.5) if job["kernel"] == "matern52" else RBF(ones)
model = GaussianProcessRegressor(ConstantKernel() * shape + WhiteKernel(), normalize_y=True)
results = {"fit": best_ms(lambda: model.fit(x, y), repeats=1, seconds=1)}
results["likelihood"] = best_ms(lambda: model.log_marginal_likelihood(model.kernel_.theta, eval_gradient=True))
results["single"] = best_ms(lambda: model.predict(points[:1], return_std=True))
results["batch"] = best_ms(lambda: model.predict(points, return_std=True))
results["means"] = best_ms(lambda: model.predict(points))
print(json.dumps({"ms": results, "mean": model.predict(points).tolist(), "version": sklearn.__version__}))
