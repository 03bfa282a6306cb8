/** Numbers as they are typed into fields. */

export interface Limits {
  least?: number;
  below?: number;
  whole?: boolean;
  /** It is typed in per cent, and is a fraction everywhere else. */
  percent?: boolean;
}

/** Fifteen digits hide the error of the scaling, so 0.07% is 0.0007. */
const scaled = (value: number, by: number) => Number((value * by).toPrecision(15));

export const typed = (value: number | undefined, { percent }: Limits) =>
  value === undefined ? "" : String(percent ? scaled(value, 100) : value);

/** Undefined for an empty field. It throws what is wrong, in words. */
export function parseNumber(text: string, limits: Limits): number | undefined {
  const trimmed = (limits.percent ? text.replace(/%\s*$/, "") : text).trim();
  if (trimmed === "") return undefined;
  // A comma is taken only where it can hardly be a decimal mark.
  const isGrouped = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(trimmed);
  const digits = trimmed.replace(isGrouped ? /,/g : /_/g, "");
  const number = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits) : Number.NaN;
  if (!Number.isFinite(number))
    throw new Error(`Expected a number such as 12 or 0.5, but found “${trimmed}”.`);
  const [value, { least, below, whole }] = [limits.percent ? scaled(number, 0.01) : number, limits];
  if (whole && !Number.isSafeInteger(value)) throw new Error("Expected a whole number.");
  if (least !== undefined && value < least)
    throw new Error(`Expected ${typed(least, limits)} or more.`);
  if (below !== undefined && value >= below)
    throw new Error(`Expected less than ${typed(below, limits)}.`);
  return value;
}
