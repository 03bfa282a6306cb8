/** The bars and the account's terms, which every view shares. */

import { batch, computed, signal } from "@preact/signals";
import * as v from "valibot";
import { api } from "../api/client";
import { COSTS, DATA_KEYS, SETTINGS_KEYS, USUAL } from "../api/schema";
import type { DataFile, DataRef, Settings } from "../api/types";
import { present } from "../logic/canonical";
import { EXAMPLE_DATA } from "./example";
import { patch, stored } from "./storage";

const CHECKS = {
  string: v.string(),
  number: v.number(),
  integer: v.number(),
  boolean: v.boolean(),
};

/** What the browser may have stored for some of a request's keys. */
function shapeOf<T>(keys: Record<keyof T, { type: keyof typeof CHECKS }>) {
  const entries = Object.entries<{ type: keyof typeof CHECKS }>(keys);
  const optional = entries.map(([key, { type }]) => [key, v.optional(CHECKS[type])]);
  return v.object(Object.fromEntries(optional)) as v.GenericSchema<unknown, T>;
}

const [Data, Terms] = [shapeOf<DataRef>(DATA_KEYS), shapeOf<Settings>(SETTINGS_KEYS)];

export const data = stored<DataRef>("data", Data, EXAMPLE_DATA);
export const settings = stored<Settings>("settings", Terms, {});
/** It rises when a name comes to mean other bars, which makes every result stale. */
export const edition = stored("edition", v.number(), 0);
export const dataFiles = signal<DataFile[]>([]);

/** The fee and the slippage that hold where their fields are empty. */
export const usualCosts = computed(
  () => Object.entries(COSTS).find(([name]) => name === settings.value.costs)?.[1] ?? USUAL,
);

/** How each data set was last read, so that one file's answers do not apply to another. */
const readings = stored<DataRef[]>("readings", v.array(Data), []);
const seenGiven = stored("given", v.array(v.string()), []);

export const isReadingOption = (option: string): option is keyof DataRef =>
  option !== "name" && Object.hasOwn(DATA_KEYS, option);

export function setMarket(bars: DataRef, terms: Settings): void {
  const old = data.peek();
  batch(() => {
    readings.value = [old, ...readings.peek().filter(({ name }) => name !== old.name)].slice(0, 50);
    data.value = present(bars);
    settings.value = present(terms);
  });
}

/** No name means synthetic bars. Dates belong to the old bars, so they are dropped. */
export function chooseData(name?: string): void {
  if (name === data.peek().name) return;
  const known = readings.peek().find((reading) => reading.name === name);
  setMarket(known ?? (name ? { name } : EXAMPLE_DATA), {
    ...settings.peek(),
    from: undefined,
    to: undefined,
  });
}

export const readAs = (change: DataRef) => patch(data, change);

export function forgetReading(name: string): void {
  readings.value = readings.peek().filter((reading) => reading.name !== name);
}

export async function listData(): Promise<void> {
  dataFiles.value = await api.data();
}

/** A file that `host serve --data` names for the first time is what the user came to see. */
export function openGiven(): void {
  const given = dataFiles.peek().flatMap(({ name, origin }) => (origin === "given" ? [name] : []));
  const fresh = given.find((name) => !seenGiven.peek().includes(name));
  seenGiven.value = given;
  if (fresh) chooseData(fresh);
}
