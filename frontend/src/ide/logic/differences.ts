/** What differs between the requests of some history entries. */

import type { Kept } from "../api/types";

function flat(value: unknown, path: string[] = []): [string, string][] {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object" || Array.isArray(value)) return [[path.join(" "), String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flat(inner, [...path, key]));
}

/** A search has no source of its own but its winner's. */
export function sourceOf({ request, result }: Pick<Kept, "request" | "result">): string {
  if (result.kind === "evolve") return result.best?.source ?? result.survivors[0]?.source ?? "";
  return "source" in request ? request.source : "";
}

function factsOf({ request, result, fingerprint }: Kept): Map<string, string> {
  const {
    source,
    name,
    starts,
    verdict,
    params,
    data,
    settings,
    rows,
    ...rest
  }: Record<string, unknown> = { ...request };
  const param = result.kind === "run" ? result.params : params;
  return new Map([
    ...flat({ param, data, fingerprint: fingerprint.slice(0, 12) }),
    ...[settings, rows, rest].flatMap((part) => flat(part)),
  ]);
}

/** Each setting that is not the same in all, with its value in each, or null for the default. */
export function differences(entries: Kept[]): [string, (string | null)[]][] {
  const facts = entries.map(factsOf);
  return [...new Set(facts.flatMap((one) => [...one.keys()]))]
    .map((key): [string, (string | null)[]] => [key, facts.map((one) => one.get(key) ?? null)])
    .filter(([, values]) => new Set(values).size > 1);
}
