// biome-ignore-all lint: temporary
export const K: any = JSON.parse((globalThis as any).process?.env.K ?? '{}');
