type Rate = (u: number, v: number) => number;

/** The map that advances u′ = du(u, v), v′ = dv(u, v) by `duration`, in `steps` classical Runge-Kutta steps. */
export function rungeKutta(du: Rate, dv: Rate, duration: number, steps: number) {
  const h = duration / steps;
  return (u: number, v: number): [number, number] => {
    for (let step = 0; step < steps; step++) {
      const a1 = du(u, v);
      const b1 = dv(u, v);
      const a2 = du(u + (h / 2) * a1, v + (h / 2) * b1);
      const b2 = dv(u + (h / 2) * a1, v + (h / 2) * b1);
      const a3 = du(u + (h / 2) * a2, v + (h / 2) * b2);
      const b3 = dv(u + (h / 2) * a2, v + (h / 2) * b2);
      const a4 = du(u + h * a3, v + h * b3);
      const b4 = dv(u + h * a3, v + h * b3);
      u += (h / 6) * (a1 + 2 * a2 + 2 * a3 + a4);
      v += (h / 6) * (b1 + 2 * b2 + 2 * b3 + b4);
    }
    return [u, v];
  };
}
