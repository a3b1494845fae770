// Initial rate of galactosyltransferase from Golgi membranes treated with puromycin, against substrate concentration.
//
// Measured by M. A. Treloar (1974), "Effects of Puromycin on Galactosyltransferase in Golgi Membranes", M.Sc. thesis,
// University of Toronto. Published in D. M. Bates and D. G. Watts (1988), "Nonlinear Regression Analysis and Its
// Applications", Wiley, Appendix A1.3. The figures and both references are as in R's `Puromycin` data set.

/** Concentration in parts per million; rate in counts per minute, per minute. */
export const measurements = [
  { concentration: 0.02, rate: 76 },
  { concentration: 0.02, rate: 47 },
  { concentration: 0.06, rate: 97 },
  { concentration: 0.06, rate: 107 },
  { concentration: 0.11, rate: 123 },
  { concentration: 0.11, rate: 139 },
  { concentration: 0.22, rate: 159 },
  { concentration: 0.22, rate: 152 },
  { concentration: 0.56, rate: 191 },
  { concentration: 0.56, rate: 201 },
  { concentration: 1.1, rate: 207 },
  { concentration: 1.1, rate: 200 },
];
