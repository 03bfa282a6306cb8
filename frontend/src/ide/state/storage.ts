/** What the browser keeps between visits. Anything unreadable counts as absent. */

import { type Signal, signal } from "@preact/signals";
import { type GenericSchema, safeParse } from "valibot";
import { tell } from "./notices";

/** A new layout takes a new number, and so leaves the old entries as they are. */
export const PREFIX = "warpsweep.1.";

/** A session's entries belong to one browser tab. */
type Area = "localStorage" | "sessionStorage";

export function read<T>(
  key: string,
  schema: GenericSchema<unknown, T>,
  area: Area = "localStorage",
) {
  try {
    const parsed = safeParse(schema, JSON.parse(globalThis[area].getItem(PREFIX + key) ?? ""));
    return parsed.success ? parsed.output : undefined;
  } catch {
    return undefined;
  }
}

let warned = false;

/** Undefined removes the entry. */
export function write(key: string, value: unknown, area: Area = "localStorage"): void {
  try {
    if (value === undefined) globalThis[area].removeItem(PREFIX + key);
    else globalThis[area].setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    if (!warned)
      tell(
        "The browser's storage is full or off, so drafts will not survive a reload. Save them as files.",
        true,
      );
    warned = true;
  }
}

export function keysUnder(start: string): string[] {
  try {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return own.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** A signal that survives a reload. Each tab has its own, and a new tab starts from the latest. */
export function stored<T>(key: string, schema: GenericSchema<unknown, T>, usual: T): Signal<T> {
  const value = signal(read(key, schema, "sessionStorage") ?? read(key, schema) ?? usual);
  value.subscribe((now) => {
    write(key, now);
    write(key, now, "sessionStorage");
  });
  return value;
}

export function patch<T extends object>(target: Signal<T>, change: Partial<T>): void {
  target.value = { ...target.peek(), ...change };
}

/** `randomUUID` is missing from a page that is served over plain HTTP to another machine. */
export const randomId = () =>
  [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
