"""Writes test/fixtures/special.json and priors.json from mpmath and SciPy. Run from the repository's root."""
import json
from math import exp, inf, isfinite

import mpmath as mp
from scipy import stats

mp.mp.dps = 60


def student_cdf(t, dof):
    tail = mp.betainc(dof / 2, 0.5, 0, dof / (dof + t * t), regularized=True) / 2
    return tail if t < 0 else 1 - tail


def normal_quantile(p):
    return mp.findroot(lambda z: mp.log(mp.ncdf(z) / p), stats.norm.ppf(float(p)))


def table(function, cases):
    cases = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [[*case, float(function(*map(mp.mpf, case)))] for case in cases]


def write(name, value):
    with open(f"test/fixtures/{name}.json", "w") as file:
        print(json.dumps(value, allow_nan=False), file=file)


def prior(family, arguments, peer):
    probabilities = [1e-6, 0.01, 0.3, 0.5, 0.8, 0.999]
    return {
        "family": family,
        "arguments": [a if isfinite(a) else json.dumps(a) for a in arguments],
        "rows": [[p, peer.ppf(p), peer.logpdf(peer.ppf(p))] for p in probabilities],
    }


xs = [-5, -1.3, -0.2, 1e-20, 1e-5, 0.1, 0.49, 0.51, 1, 2.2, 3.7, 5, 6.2, 6.4, 11, 25]
write("special", {
    "erf": table(mp.erf, xs),
    "erfc": table(mp.erfc, xs),
    "erfcx": table(lambda x: mp.exp(x * x) * mp.erfc(x), xs + [1e3, 9e7, 1e12]),
    "normalCdf": table(mp.ncdf, xs + [-20]),
    "logNormalCdf": table(lambda z: mp.log(mp.ncdf(z)), xs[:-1] + [-40, -1e4]),
    "normalQuantile": table(normal_quantile, [1e-300, 1e-50, 1e-10, 1e-3, 0.025, 0.1, 0.3, 0.45, 0.6, 0.975, 1 - 1e-12]),
    "logGamma": table(mp.loggamma, [1e-10, 0.1, 0.5, 1.5, 3, 7.7, 11.9, 12, 150, 1e9]),
    "logBeta": table(lambda a, b: mp.log(mp.beta(a, b)), [(0.5, 0.5), (2, 5), (1e8, 0.5), (1e-3, 40), (300, 700)]),
    "gammaCdf": table(lambda x, a: mp.gammainc(a, 0, x, regularized=True),
                      [(a * r, a) for a in (0.01, 0.5, 1, 4, 90) for r in (0.05, 0.9, 1.3, 4)]),
    "betaCdf": table(lambda x, a, b: mp.betainc(a, b, 0, x, regularized=True),
                     [(x, *ab) for ab in ((0.5, 0.5), (0.02, 3), (2, 5), (60, 40)) for x in (1e-3, 0.3, 0.61, 0.99)]),
    "studentCdf": table(student_cdf, [(t, dof) for dof in (0.5, 1, 3, 30, 500) for t in (-25, -2, -1e-3, 0.7, 4)]),
})
write("priors", [
    prior("uniform", [-2, 5], stats.uniform(-2, 7)),
    prior("periodic", [0, 360], stats.uniform(0, 360)),
    prior("logUniform", [1e-9, 1e12], stats.loguniform(1e-9, 1e12)),
    *(prior("normal", [1, 2, a, b], stats.truncnorm((a - 1) / 2, (b - 1) / 2, 1, 2))
      for a, b in ((-inf, inf), (0, inf), (-inf, -3), (-1, 2), (101, inf), (-200, -199))),
    prior("logNormal", [-1, 2], stats.lognorm(2, scale=exp(-1))),
    *(prior("beta", ab, stats.beta(*ab)) for ab in ((0.5, 0.7), (1, 1), (2, 5), (0.05, 3), (800, 300))),
    *(prior("gamma", [a, 3], stats.gamma(a, scale=1 / 3)) for a in (0.05, 1, 2.5, 2000)),
    prior("halfCauchy", [2.5], stats.halfcauchy(0, 2.5)),
    *(prior("studentT", [dof, 1, 3], stats.t(dof, 1, 3)) for dof in (0.7, 1, 4, 1e4)),
])
