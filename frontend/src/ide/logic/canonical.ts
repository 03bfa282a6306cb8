/** Text that is equal for requests that mean the same, whatever their order and their empty parts. */
export function canonical(value: unknown): string {
  return JSON.stringify(pruned(value)) ?? "";
}

function pruned(value: unknown): unknown {
  if (value === null || typeof value !== "object") return value ?? undefined;
  if (Array.isArray(value)) return value.map(pruned);
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, pruned(inner)] as const)
    .filter(([, inner]) => inner !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Without the keys whose values are null or undefined. */
export function present<T extends object>(object: T | null | undefined): T {
  const entries = Object.entries(object ?? {});
  return Object.fromEntries(entries.filter(([, value]) => (value ?? null) !== null)) as T;
}
