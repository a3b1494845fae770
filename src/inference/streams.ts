/** The independent random streams of a run's seed. With one for each purpose, looking at a run never changes it. */
export const STREAM = { opening: 1, cloud: 2, round: 3, choice: 4, search: 5, result: 6, draws: 7 } as const;
