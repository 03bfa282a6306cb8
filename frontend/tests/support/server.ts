/** A `host serve` of its own, in a fresh folder and on a free loopback port. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { HOST } from "./browser";

export interface Served {
  /** Of the IDE's page, with a closing slash. */
  url: string;
  /** Where it runs, and where its `given` files are. */
  folder: string;
  stop(): Promise<void>;
}

export interface Setup {
  /** Files for `--data`, by name. */
  given?: Record<string, string>;
  env?: Record<string, string>;
  args?: string[];
}

export async function serve({
  given = {},
  env = {},
  args = ["--engine", "cpu"],
}: Setup = {}): Promise<Served> {
  const folder = mkdtempSync(join(tmpdir(), "warpsweep-"));
  for (const [name, text] of Object.entries(given)) writeFileSync(join(folder, name), text);
  const words = [
    "serve",
    "--port",
    "0",
    ...args,
    ...Object.keys(given).flatMap((name) => ["--data", name]),
  ];
  // None of the user's keys or proxies is passed on, so it can reach only what `env` names.
  const { PATH, LD_LIBRARY_PATH } = process.env;
  const child = spawn(HOST, words, {
    cwd: folder,
    env: { PATH, LD_LIBRARY_PATH, WARPSWEEP_HOME: join(folder, "home"), ...env },
  });
  let complaints = "";
  child.stderr.on("data", (text) => (complaints += text));
  const ended = once(child, "exit");
  let url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const found = /http:\/\/127\.0\.0\.1:\d+\//.exec(line);
      if (found) resolve(found[0]);
    });
    ended.then(() => reject(new Error(`host serve ended: ${complaints}`)), reject);
  });
  const pages = process.env.WARPSWEEP_PAGES ? await preview(url) : null;
  url = pages?.resolvedUrls?.local[0] ?? url;
  return {
    url,
    folder,
    async stop() {
      await pages?.close();
      child.kill("SIGKILL");
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}

/** Serves `dist/ide` as it is now, in place of the copy that the program was built with. */
async function preview(server: string) {
  process.env.WARPSWEEP_URL = server;
  const options = { host: "127.0.0.1", port: 0 };
  return (await import("vite")).preview({
    configFile: "vite.ide.config.ts",
    logLevel: "silent",
    preview: options,
  });
}
