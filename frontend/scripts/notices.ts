/** A bundle carries copies of libraries, so it carries their licences too. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export function notices({ moduleIds }: { moduleIds: string[] }): string {
  const folders = moduleIds.map((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? "");
  const users = new Map<string, string[]>();
  for (const folder of [...new Set(folders)].filter(Boolean).sort()) {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} is bundled, but has no licence file`);
    const text = readFileSync(join(folder, file), "utf8").trim();
    users.set(text, [...(users.get(text) ?? []), folder.replace(/^.*\/node_modules\//, "")]);
  }
  const comments = [...users].map(
    ([text, names]) => `/*! Includes ${names.join(", ")}.\n${text}\n*/`,
  );
  return comments.join("\n");
}
