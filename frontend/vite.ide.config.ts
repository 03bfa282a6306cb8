/** The IDE. `npm run dev` and `npm run preview` pass its requests on to a running `host serve`. */

import { defineConfig } from "vite";
import { notices } from "./scripts/notices.ts";

const target = new URL(process.env.WARPSWEEP_URL ?? "http://127.0.0.1:8321").origin;

export default defineConfig({
  root: "src/ide",
  cacheDir: "../../node_modules/.vite",
  build: {
    outDir: "../../dist/ide",
    modulePreload: false,
    cssCodeSplit: false,
    chunkSizeWarningLimit: 900,
    rolldownOptions: {
      output: { entryFileNames: "ide.js", assetFileNames: "ide[extname]", postBanner: notices },
    },
  },
  server: {
    proxy: {
      "/api/v1/": {
        target,
        changeOrigin: true,
        // Only this page's own origin is rewritten, so the server still refuses other sites.
        configure: (proxy) =>
          proxy.on("proxyReq", (outgoing, { headers }) => {
            if (headers.origin === `http://${headers.host}`) outgoing.setHeader("origin", target);
          }),
      },
    },
  },
});
