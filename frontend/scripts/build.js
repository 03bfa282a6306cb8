/** Builds the report and the IDE into `dist`, or into `--outDir`. */

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "vite";

const options = { outDir: { type: "string", default: "dist" }, emptyOutDir: { type: "boolean" } };
const { outDir, emptyOutDir } = parseArgs({ options }).values;

await build({ configFile: "vite.config.ts", build: { outDir: resolve(outDir), emptyOutDir } });
await build({
  configFile: "vite.ide.config.ts",
  build: { outDir: resolve(outDir, "ide"), emptyOutDir: false },
});
