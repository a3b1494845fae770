"""For check-readers.mjs: loads the exports in a directory as their users would, and prints what each reader finds."""

import json
import sys
from pathlib import Path

import arviz
import cmdstanpy
import getdist
import getdist.plots
import numpy
import pandas

directory = Path(sys.argv[1])
found = {}


def record(reader, columns, log_posterior):
    found[reader] = {
        "means": [float(column.mean()) for column in columns],
        "sds": [float(column.std()) for column in columns],
        "logPosterior": float(log_posterior.flat[0]),
    }


def record_arviz(route, data):
    arviz.summary(data, kind="stats")
    columns = [variable.values for variable in data.posterior.data_vars.values()]
    record(f"ArviZ {arviz.__version__} {route}", columns, data.sample_stats["lp"].values)


chain = getdist.loadMCSamples(str(directory / "getdist"), no_cache=True)
found[f"GetDist {getdist.__version__}"] = {
    "means": list(chain.getMeans()),
    "sds": list(chain.getVars() ** 0.5),
    "logPosterior": -chain.loglikes[0],
    "bounds": [[chain.ranges.getLower(name), chain.ranges.getUpper(name)] for name in chain.paramNames.list()],
}
# Drawing is what parses the labels.
plotter = getdist.plots.get_subplot_plotter()
plotter.triangle_plot(chain)
plotter.export(str(directory / "triangle.png"))

if hasattr(arviz, "from_json"):
    record_arviz("from_json", arviz.from_json(directory / "arviz.json"))
    record_arviz("from_cmdstan", arviz.from_cmdstan(str(directory / "stan.csv")))
else:
    groups = json.loads((directory / "arviz.json").read_text("utf-8"))
    arrays = {group: {name: numpy.array(draws) for name, draws in variables.items()} for group, variables in groups.items()}
    record_arviz("from_dict", arviz.from_dict(arrays))

fit = cmdstanpy.from_csv(str(directory / "stan.csv"))
record(f"CmdStanPy {cmdstanpy.__version__}", fit.stan_variables().values(), fit.method_variables()["lp__"])

table = pandas.read_csv(directory / "draws.csv", float_precision="round_trip").to_numpy().T
record(f"pandas {pandas.__version__}", table[:-1], table[-1])

print(json.dumps(found))
