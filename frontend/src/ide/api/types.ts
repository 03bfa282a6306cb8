/**
 * The server's JSON, as `/api/v1/openapi.json` describes it. Paths in these files are
 * under `/api/v1`.
 * Times are UTC text, except in charts, where they are seconds since 1970.
 */

export type * from "./details";
export type * from "./requests";
export type * from "./results";
export type * from "./workspace";
