import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// Every report carries a copy of uPlot, so it carries uPlot's licence too.
const licence = readFileSync("node_modules/uplot/LICENSE", "utf8").trim();

export default defineConfig({
  build: {
    lib: {
      entry: "src/report/main.ts",
      formats: ["iife"],
      name: "report",
      fileName: () => "report.js",
      cssFileName: "report",
    },
    rolldownOptions: { output: { postBanner: `/*! Includes uPlot.\n${licence}\n*/` } },
  },
});
