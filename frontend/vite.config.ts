/** The report's script. `scripts/build.js` builds it, and then the IDE. */

import { defineConfig } from "vite";
import { notices } from "./scripts/notices.ts";

export default defineConfig({
  build: {
    lib: {
      entry: "src/report/main.ts",
      formats: ["iife"],
      name: "report",
      fileName: () => "report.js",
      cssFileName: "report",
    },
    rolldownOptions: { output: { postBanner: notices } },
  },
});
